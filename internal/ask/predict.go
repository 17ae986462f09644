package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/lang/stan"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// PredictOptions are those of hunch.PredictOptions.
type PredictOptions struct {
	Seed    uint64
	Threads int
	Backend string
}

// predictor is one prediction in progress.
type predictor struct {
	*posterior.Prediction
	fit     *posterior.Draws
	forward *stan.Forward
	inputs  gappedData
	unknown []stan.Unknown
	sources []int // as in plan.Forecasting
}

// Predict draws the outcomes of some new rows, once for each draw of a fit.
func (m *Model) Predict(ctx context.Context, fit *Result, rows Data, options PredictOptions) (*posterior.Prediction, error) {
	if err := cmp.Or(m.checkFit(fit), checkPredictOptions(options)); err != nil {
		return nil, err
	}
	forward, err := stan.NewForward(m.file, fit.draws.Statistics)
	if err != nil {
		return nil, err
	}
	outcomes, err := forward.Outcomes()
	if err != nil {
		return nil, err
	}
	inputs, err := (&Prepared{model: m}).inputs(rows, fit.draws.Scheme, true)
	if err != nil {
		return nil, err
	}
	p := &predictor{
		Prediction: &posterior.Prediction{Model: m.name(), Draws: fit.draws.Len(), Notes: slices.Clone(inputs.Notes)},
		fit:        fit.draws, forward: forward, inputs: gappedData{&notedData{Bound: inputs}, m.program},
	}
	if !fit.Verdict().Trusted() {
		p.Notes = append(p.Notes, "The fit is not to be trusted, so neither are these predictions; its summary says why.")
	}
	p.Notes = append(p.Notes, changedConstants(fit.draws.Statistics, m.constants(), inputs)...)
	planned := plan.Options{Backend: options.Backend}
	if err := p.findNewElements(ctx, planned); err != nil {
		return nil, err
	}
	outcomes = p.listOutcomes(outcomes)
	if outcomes == nil {
		return nil, errors.New("the data have no rows to predict")
	}
	program, err := forward.Compile(p.unknown)
	if err != nil {
		return nil, err
	}
	if err := forward.CheckOrder(p.unknown, p.misplaced); err != nil {
		return nil, err
	}
	model, err := plan.Compile(program).BindReport(ctx, p.inputs, planned)
	if err != nil {
		return nil, err
	}
	return p.Prediction, p.summarise(ctx, model.Report, outcomes, options)
}

func checkPredictOptions(options PredictOptions) error {
	if options.Threads < 0 {
		return BadOption("the number of threads cannot be negative")
	} else if err := plan.CheckBackend(options.Backend); err != nil {
		return &OptionError{Err: err}
	}
	return nil
}

func (m *Model) checkFit(fit *Result) error {
	switch draws := fit.draws; {
	case m.notation == "":
		return BadOption("there is no model; get one from Load or Parse")
	case m.network != nil:
		return BadOption("predictions from saved draws are for Stan models; to ask a network about each row of a table, use `hunch run %s --cases TABLE`", m.file.Name)
	case m.notation != Stan:
		return BadOption("predictions from saved draws are for Stan models; in a %s program, draw the new outcome in the model and return it, "+
			"or ask about each row of a table with `hunch run --cases TABLE`", m.notation)
	case draws == nil || draws.Len() == 0:
		return BadOption("a prediction needs a fit with draws, and a mode has none; sample the posterior")
	case draws.Fingerprint != "" && draws.Fingerprint != m.textPrint():
		return fmt.Errorf("the draws are from another model than %s, or from another version of it: they were made by %s; fit this one again",
			m.file.Name, cmp.Or(draws.Model, "a model with another fingerprint"))
	}
	return nil
}

// findNewElements matches each element of the parameters with one of the fit, or else lists it as unknown.
func (p *predictor) findNewElements(ctx context.Context, options plan.Options) error {
	shapes, err := plan.Compile(p.forward.Shapes()).SetUp(ctx, p.inputs, options)
	if err != nil {
		return err
	}
	for _, v := range shapes.Report.Variables() {
		found, err := locate(p.fit.Variables, v.Name)
		fitted := found.variable
		if err != nil && v.Size() == 0 { // for which a file has no columns
			continue
		} else if err != nil || len(fitted.Dims) != len(v.Dims) {
			return fmt.Errorf("the draws are from another model, or lack some of its parameters: they have no %s of %d dimensions", v.Name, len(v.Dims))
		}
		shared, err := p.forward.Shared(v.Name, fitted.Dims, v.Dims)
		if err = cmp.Or(err, checkLabels(fitted, v, shared)); err != nil {
			return blameUnseen(err, fitted, v)
		}
		var fresh []int
		for offset := range v.Size() {
			source := offsetIn(fitted.Dims, shared, v.Dims, offset)
			if source < 0 {
				fresh = append(fresh, offset)
			} else {
				source += found.element
			}
			p.sources = append(p.sources, source)
		}
		if fresh != nil {
			p.noteNew(v, fresh, slices.Contains(shared, 0))
		}
	}
	return nil
}

// offsetIn returns the offset that an element has in the fit, or −1 if it lies beyond the places that are shared.
func offsetIn(fitted, shared, now []int, offset int) (found int) {
	stride := 1
	for axis, size := range slices.Backward(now) {
		if offset%size >= shared[axis] {
			return -1
		}
		found, offset, stride = found+offset%size*stride, offset/size, stride*fitted[axis]
	}
	return found
}

// checkLabels refuses labels that the fit does not have in the same places, as one from numbered groups does not.
func checkLabels(fitted, now view.Variable, shared []int) error {
	for axis, count := range shared {
		if now.Axes == nil || now.Axes[axis] == nil || count == 0 {
			continue
		}
		if fitted.Axes == nil || fitted.Axes[axis] == nil || !slices.Equal(fitted.Axes[axis][:count], now.Axes[axis][:count]) {
			return fmt.Errorf("the new data give %s labels such as %q, but the draws do not have them in the same places; "+
				"give the groups and the columns as the fit had them", now.Name, now.Axes[axis][0])
		}
	}
	return nil
}

// blameUnseen adds to an error the first label that the fit lacks.
func blameUnseen(err error, fitted, now view.Variable) error {
	for axis, labels := range now.Axes {
		if len(labels) > fitted.Dims[axis] {
			return fmt.Errorf("%w\n  The fit has no %q", err, labels[fitted.Dims[axis]])
		}
	}
	return err
}

// misplaced says which new label of a list first fails to continue the fit's by their least step, or is "".
func (p *predictor) misplaced(list string) string {
	known, labels := p.fit.Scheme.Levels[list], p.inputs.Scheme.Levels[list]
	if len(labels) <= len(known) {
		return ""
	}
	var last, step int
	for i, label := range known {
		value, err := strconv.Atoi(label)
		if err != nil || i > 0 && value <= last {
			return fmt.Sprintf("%q has no place in it, since the fit's labels of %s are not rising integers", labels[len(known)], list)
		}
		if i == 1 || i > 1 && value-last < step {
			step = value - last
		}
		last = value
	}
	for _, label := range labels[len(known):] {
		if last += max(step, 1); label != strconv.Itoa(last) {
			return fmt.Sprintf("%s has the new label %q where %d comes next", list, label, last)
		}
	}
	return ""
}

func (p *predictor) noteNew(v view.Variable, offsets []int, all bool) {
	p.unknown = append(p.unknown, stan.Unknown{
		Name: v.Name, Offsets: offsets,
		Describe: func(offset int) string { return posterior.ElementName(v, offset) + " is not in the fit" },
		Advice:   "An unseen group needs one proper prior, such as `" + v.Name + " ~ normal(0, tau)`; or leave out its rows.",
	})
	const shown = 3
	var names []string
	for _, offset := range offsets[:min(len(offsets), shown)] {
		names = append(names, posterior.ElementName(v, offset))
	}
	if len(offsets) > shown {
		names = append(names, posterior.Count(len(offsets)-shown)+" more")
	}
	if all {
		p.Notes = append(p.Notes, v.Name+" belongs to the rows, so it is drawn anew from its prior.")
	} else {
		p.Notes = append(p.Notes, "Not in the fit, and so drawn from the population: "+posterior.Series(names)+".")
	}
}

// listOutcomes makes all the elements of the outcomes unknown, and returns those that have any.
func (p *predictor) listOutcomes(outcomes []stan.Outcome) (filled []stan.Outcome) {
	for _, outcome := range outcomes {
		v := p.inputs.shape(outcome.Name)
		predicted := posterior.Predicted{Name: v.Name, Dims: v.Dims, File: p.inputs.File(v.Name), Lines: p.inputs.Lines(v.Name), Elements: make([]posterior.PredictedElement, v.Size())}
		offsets := make([]int, v.Size())
		for i := range offsets {
			offsets[i], predicted.Elements[i].Name = i, posterior.ElementName(v, i)
		}
		if p.inputs.Missing[v.Name] = offsets; len(offsets) == 0 {
			continue
		}
		filled, p.Outcomes = append(filled, outcome), append(p.Outcomes, predicted)
		p.unknown = append(p.unknown, stan.Unknown{
			Name: v.Name, Offsets: offsets, Advice: "Predict it in the generated quantities block instead.",
			Describe: func(offset int) string { return predicted.Elements[offset].Name + " is to be predicted" },
		})
	}
	return filled
}

func (p *predictor) summarise(ctx context.Context, report view.Report, outcomes []stan.Outcome, options PredictOptions) error {
	var elements []*posterior.PredictedElement
	var categorical []bool
	for i, outcome := range outcomes {
		for k := range p.Outcomes[i].Elements {
			elements, categorical = append(elements, &p.Outcomes[i].Elements[k]), append(categorical, outcome.Categorical)
		}
	}
	err := plan.Forecasting{
		Report: report, Fit: p.fit, Sources: p.sources, Seed: options.Seed, Threads: options.Threads,
		Categorical: func(element int) bool { return categorical[element] },
	}.Run(ctx, func(element int, f *posterior.Forecast) {
		e := elements[element]
		e.Mean, e.SD, e.Q5, e.Q95 = f.Figures()
		for _, tally := range f.Tallies {
			e.Probabilities = append(e.Probabilities, float64(tally)/float64(p.Draws))
		}
	})
	for i, outcome := range outcomes {
		if outcome.Categorical && err == nil {
			p.nameCategories(&p.Outcomes[i], outcome.First)
		}
	}
	return err
}

// nameCategories labels the values from the first on, and gives each element a probability for every one.
func (p *predictor) nameCategories(outcome *posterior.Predicted, first int) {
	levels := p.inputs.Scheme.Levels[outcome.Name]
	end := first + max(len(levels), 2)
	for _, e := range outcome.Elements {
		end = max(end, len(e.Probabilities))
	}
	outcome.Categories = slices.Clone(levels)
	for value := first + len(levels); value < end; value++ {
		outcome.Categories = append(outcome.Categories, strconv.Itoa(value))
	}
	for i := range outcome.Elements {
		e := &outcome.Elements[i]
		e.Probabilities = append(e.Probabilities, make([]float64, end-len(e.Probabilities))...)[first:]
	}
}
