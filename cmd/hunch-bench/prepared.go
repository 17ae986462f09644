package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hunch/hunch"
)

// preparedTime is the least for which Hunch's queries are repeated.
const preparedTime = time.Second

// preparedRow is the comparison on one network and one kind of evidence. Its times are in seconds.
type preparedRow struct {
	name              string
	sameVariables     bool
	engine            string // pyAgrum's best
	queries           int
	peer, ours, first float64
	void              string // why the ratio does not count
}

func (b *bench) comparePrepared(networks []model) (string, error) {
	conditions, err := b.networkConditions()
	if err != nil {
		return "", err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var rows []preparedRow
	for i, m := range networks {
		fmt.Fprintf(os.Stderr, "%d/%d %s\n", i+1, len(networks), m.name())
		for _, same := range []bool{false, true} {
			r := preparedRow{name: m.name(), sameVariables: same}
			if err := b.measurePrepared(m, &r); err != nil {
				fmt.Fprintln(os.Stderr, err)
				r.void = "a run failed"
			}
			rows = append(rows, r)
		}
	}
	return fmt.Sprintf("%s\nMeans, %s.", preparedTable(rows), conditions), nil
}

func (b *bench) measurePrepared(m model, r *preparedRow) error {
	path, n, err := b.plainCopy(m)
	if err != nil {
		return err
	}
	sets := drawSets(n, b.queries, r.sameVariables)
	peer, err := b.bestEngine(path, sets)
	if err != nil {
		return err
	}
	r.engine, r.queries, r.peer = peer[0].Method, len(peer), meanSeconds(peer)
	return r.timeHunch(path, sets[:len(peer)], peer, preparedTime)
}

func meanSeconds(solutions []solution) (mean float64) {
	for _, s := range solutions {
		mean += s.Seconds.Infer / float64(len(solutions))
	}
	return mean
}

// bestEngine gives the solutions of the engine that came to the most sets, and among those took the least time.
func (b *bench) bestEngine(path string, sets []map[string]string) (best []solution, failures error) {
	files, err := b.writeEvidence(sets)
	if err != nil {
		return nil, err
	}
	for _, engine := range peerEngines() {
		for _, change := range []string{".setEvidence", ".updateEvidence"} {
			solutions, err := b.askPeer(path, engine+change, files)
			solutions, failures = slices.DeleteFunc(solutions, func(s solution) bool { return !s.Exact }), errors.Join(failures, err)
			if len(solutions) > len(best) || len(solutions) == len(best) && meanSeconds(solutions) < meanSeconds(best) {
				best = solutions
			}
		}
	}
	if len(best) == 0 {
		return nil, cmp.Or(failures, errors.New("pyAgrum finished no set"))
	}
	return best, nil
}

// timeHunch checks each answer against the peer's, and then repeats the queries. The first includes Prepare.
func (r *preparedRow) timeHunch(path string, sets []map[string]string, peer []solution, least time.Duration) error {
	loaded, err := hunch.Load(path)
	if err != nil {
		return err
	}
	ctx, start := context.Background(), time.Now()
	prepared, err := loaded.Prepare(ctx, hunch.Data{}, hunch.Options{})
	if err != nil {
		return err
	}
	query := func(set map[string]string) (*hunch.Result, []hunch.Marginal, error) {
		evidence := make(hunch.Evidence, len(set))
		for name, state := range set {
			evidence[name] = state
		}
		result, err := prepared.Query(ctx, hunch.Question{Observe: evidence, Threads: 1})
		if err != nil {
			return nil, nil, err
		}
		return result, result.Marginals(), nil
	}
	for i, set := range sets {
		result, marginals, err := query(set)
		if err != nil {
			return err
		}
		r.first = cmp.Or(r.first, time.Since(start).Seconds())
		r.void = cmp.Or(r.void, solutionOf(marginals, result.Exact()).differsFrom(peer[i]))
	}
	count := 0
	for start = time.Now(); count == 0 || time.Since(start) < least; count += len(sets) {
		for _, set := range sets {
			if _, _, err := query(set); err != nil {
				return err
			}
		}
	}
	r.ours = time.Since(start).Seconds() / float64(count)
	return nil
}

func solutionOf(marginals []hunch.Marginal, exact bool) solution {
	s := solution{Exact: exact, Variables: map[string]marginal{}}
	for _, m := range marginals {
		s.Variables[m.Name] = marginal{map[string]float64{}}
		for i, state := range m.States {
			s.Variables[m.Name].Probabilities[state] = m.Probabilities[i]
		}
	}
	return s
}

// preparedTable returns the rows in Markdown.
func preparedTable(rows []preparedRow) string {
	lines := []string{
		"| Network | Observed | Queries | pyAgrum µs | Hunch µs | Ratio | Hunch's first µs | Notes |", "|---|---|--:|--:|--:|--:|--:|---|",
	}
	for _, r := range rows {
		observed, ratio, note := "new variables", r.peer/r.ours, r.engine
		if r.sameVariables {
			observed = "the same variables"
		}
		if r.void != "" {
			ratio, note = 0, "not counted: "+r.void
		}
		cells := []string{r.name, observed, fmt.Sprint(r.queries), figure(1e6 * r.peer), figure(1e6 * r.ours), figure(ratio), figure(1e6 * r.first), note}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}
