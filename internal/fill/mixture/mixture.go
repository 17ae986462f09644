// Package mixture writes a Stan model of a table, has it fitted, and reads predictions for the table's cells from its
// generated quantities. docs/fill.md describes the model.
package mixture

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/hunch/hunch/internal/fill/schema"
	"github.com/hunch/hunch/internal/source"
)

// Options steer Fit.
type Options struct {
	Model   *source.File // in place of the generated one, or nil
	Seed    uint64
	Threads int
	Backend string
}

// Guess is a prediction for a cell. Its values are those of a [schema.Column].
type Guess struct {
	Row, Column    int
	Value, Q5, Q95 float64
	Probability    float64 // of a label
}

// Result is what the model says of a table.
type Result struct {
	Guesses []Guess // for the cells that are not known
	Odd     []Guess // for the given cells that look wrong, from the rest of their rows
	Shape   Shape
	Fitted  int // rows
	Sampled bool
	Model   string
	// WriteData writes the model's data for the fitted rows, as JSON.
	WriteData func(io.Writer) error
	Problems  []string
}

// Fit predicts the cells of the first own columns. It leaves out those that are constant or of a kind that is not
// filled, and returns nil if that is all of them.
func Fit(ctx context.Context, columns []*schema.Column, own int, options Options) (*Result, error) {
	if !slices.ContainsFunc(columns[:own], func(c *schema.Column) bool { return c.Kind.IsFilled() && !c.IsConstant() }) {
		return nil, nil
	}
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	f := &fitter{encoding: encode(columns, own), Options: options, random: rand.New(rand.NewPCG(options.Seed, 0x66696c6c))}
	all := make([]sight, f.rows)
	for row := range all {
		all[row] = sight{row, -1}
	}
	f.shuffled = slices.Clone(all)
	f.random.Shuffle(f.rows, func(i, j int) { f.shuffled[i], f.shuffled[j] = f.shuffled[j], f.shuffled[i] })
	t, err := f.choose(ctx)
	if err != nil {
		return nil, err
	}
	fitted := f.shuffled[:f.fittedRows()]
	if err := f.screen(ctx, t, fitted); err != nil {
		return nil, err
	}
	slices.SortFunc(fitted, func(a, b sight) int { return cmp.Compare(a.row, b.row) })
	b, err := t.bind(ctx, f.inputs(fitted, len(fitted), false))
	if err != nil {
		return nil, err
	}
	r := &Result{Shape: t.shape, Fitted: len(fitted), Model: t.file.Text, Problems: t.problems}
	r.WriteData = func(w io.Writer) error { return json.NewEncoder(w).Encode(f.inputs(fitted, len(fitted), true)) }
	points, sampled, err := f.finish(ctx, t, b)
	if err != nil {
		return nil, err
	}
	r.Sampled = sampled
	return r, f.predict(ctx, t, points, all, r)
}

// predict reads all rows, and then again those with an odd cell. That is hidden, to show what is expected in its place.
func (f *fitter) predict(ctx context.Context, t *trial, points [][]float64, all []sight, r *Result) error {
	classes := cmp.Or(t.shape.Classes, mostClasses)
	readings, err := f.read(ctx, t.program, points, classes, all)
	if err != nil {
		return err
	}
	var doubted []sight
	for row, reading := range readings {
		if reading.odd.found {
			doubted = append(doubted, sight{row, reading.odd.column})
		}
	}
	again, err := f.read(ctx, t.program, points, classes, doubted)
	if err != nil {
		return err
	}
	for i, s := range doubted {
		at := slices.IndexFunc(again[i].guesses, func(g Guess) bool { return g.Column == s.hidden })
		if g := again[i].guesses[at]; g.Probability == 0 || g.Probability > sureLabel {
			readings[s.row].guesses = again[i].guesses
		}
	}
	columns := map[int]*schema.Column{}
	for _, m := range f.measures {
		columns[m.column] = m.Column
	}
	for _, n := range f.nominals {
		columns[n.column] = n.Column
	}
	for _, reading := range readings {
		for _, g := range reading.guesses {
			c := columns[g.Column]
			switch x := c.Values[g.Row]; {
			case math.IsNaN(x):
				r.Guesses = append(r.Guesses, g)
			case x != g.Value && (!c.Kind.IsNumber() || x < g.Q5 || x > g.Q95):
				r.Odd = append(r.Odd, g)
			}
		}
	}
	return nil
}
