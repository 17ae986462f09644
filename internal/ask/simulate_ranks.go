package ask

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/posterior/ranks"
	"github.com/hunch/hunch/internal/source"
)

// LogLikelihood names that of a simulation's data among its quantities. No variable can have the name.
const LogLikelihood = "log likelihood"

// quantity is the true value of one element.
type quantity struct {
	name, variable string
	offset         int
	truth          ordinal
}

// ordinal is a number or a label, in an order that does not depend on which labels a fit has met.
type ordinal struct {
	label  string
	number float64
}

func ordinalOf(x float64, labels []string) ordinal {
	if labels == nil {
		return ordinal{number: x}
	}
	label := labels[int(x)]
	if number, err := strconv.ParseFloat(cmp.Or(map[string]string{"false": "0", "true": "1"}[label], label), 64); err == nil {
		return ordinal{number: number}
	}
	return ordinal{label: label}
}

func (a ordinal) compare(b ordinal) int {
	return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.number, b.number))
}

// Ask returns a question with the world's data or evidence.
func (w *World) Ask() (Data, map[string]any) { return w.own, w.evidence }

// Ranks gives the rank of each true value among so many evenly spaced draws of a fit, for some variables or for all. It leaves out
// a quantity that is the same in the truth and in all those draws, which favours no rank.
func (w *World) Ranks(ctx context.Context, fit *Result, count int, variables []string, random *rand.Rand, yield func(place int, name string, rank int)) error {
	total := fit.draws.Len()
	if total < count {
		return BadOption("a calibration needs %d draws of each fit, but there are %d; use a method that samples, with enough draws", count, total)
	}
	type place struct {
		chain *posterior.Chain
		draw  int
	}
	kept := make([]place, count)
	for k := range kept {
		chain, draw := 0, (2*k+1)*total/(2*count)
		for ; draw >= fit.draws.Chains[chain].Len(); chain++ {
			draw -= fit.draws.Chains[chain].Len()
		}
		kept[k] = place{fit.draws.Chains[chain], draw}
	}
	first, labels, elements := map[string]int{}, map[string][]string{}, 0
	for _, v := range fit.draws.Variables {
		first[v.Name], labels[v.Name], elements = elements, v.Labels, elements+v.Size()
	}
	draws := make([]ordinal, count)
	for i, q := range w.quantities {
		_, fitted := first[q.variable]
		isLikelihood := w.likelihood != nil && q.name == LogLikelihood
		if !isLikelihood && (!fitted || variables != nil && !isAmong(q.name, variables)) {
			continue
		}
		for k, at := range kept {
			element := func(variable string, offset int) float64 { return at.chain.Column(first[variable] + offset)[at.draw] }
			if !isLikelihood {
				draws[k] = ordinalOf(element(q.variable, q.offset), labels[q.variable])
				continue
			}
			x, err := w.likelihood(ctx, element)
			if err != nil {
				return err
			}
			draws[k] = ordinal{number: x}
		}
		if slices.ContainsFunc(draws, func(draw ordinal) bool { return draw.compare(q.truth) != 0 }) {
			yield(i, q.name, ranks.Of(q.truth, draws, ordinal.compare, random))
		}
	}
	return nil
}

// Check refuses a name that is neither a quantity of the world nor a whole of some.
func (w *World) Check(variables []string) error {
	for _, name := range variables {
		if !slices.ContainsFunc(w.quantities, func(q quantity) bool { return isAmong(q.name, []string{name}) }) {
			known := slices.Compact(each(w.quantities, func(q quantity) string { return q.variable }))
			return BadOption("there is no variable %q to calibrate; %s", name, source.Suggest(name, known))
		}
	}
	return nil
}
