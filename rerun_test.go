package hunch_test

import (
	"fmt"
	"testing"

	"github.com/hunch/hunch"
)

// printed counts the lines that a program prints, which shows how much of it has run.
func printed(t *testing.T, program string) (lines int) {
	t.Helper()
	model, err := hunch.Parse("model.wppl", program)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := query(t, model, hunch.Data{}, hunch.Question{Seed: 1}, hunch.Options{Print: func(string) { lines++ }}); err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestAProposalRerunsOnlyWhatItChanges(t *testing.T) {
	const step = `const step = (s, t) => { display(t); const next = flip(s ? 0.7 : 0.2); observe(Bernoulli({p: next ? 0.9 : 0.3}), t % 3 > 0); return next }`
	for style, model := range map[string]string{
		"recursion": `const at = t => t === 0 ? false : step(at(t - 1), t); return at(n)`,
		"reduce":    `return reduce((t, s) => step(s, t), false, _.range(n))`,
		"loop":      `let s = false; for (let t = 0; t < n; t++) s = step(s, t); return s`,
		"variable":  `let s = false; _.range(n).forEach(t => { s = step(s, t) }); return s`,
		"field":     `const state = {s: false}; mapN(t => { state.s = step(state.s, t) }, n); return state.s`,
		"store":     `mapData({data: _.range(n)}, t => { globalStore.s = step(globalStore.s, t) }); return globalStore.s`,
	} {
		cost := func(n int) int {
			return printed(t, fmt.Sprintf("const n = %d\n%s\nInfer({method: 'MCMC', samples: 20000}, () => { %s })", n, step, model))
		}
		if short, long := cost(50), cost(500); long > 3*short/2 {
			t.Errorf("%s: a chain ten times as long runs %d steps, against %d", style, long, short)
		}
	}
}
