package hunch_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/hunch/hunch"
)

// hiddenChains declare a list xs of n states, each of which stands on auxiliary variables in its own way.
var hiddenChains = map[string]string{
	"flips":   `let s = true; const xs = repeat(n, () => s = flip(s ? 0.7 : 0.4)), see = x => x`,
	"arms":    `let s = 'a'; const xs = repeat(n, () => s = s == 'a' ? categorical([5, 3, 2], ['c', 'a', 'b']) : uniformDraw(['a', 'b'])), see = x => x == 'b'`,
	"ring":    `let s = 0; const xs = repeat(n, () => s = (s + discrete([4, 3, 2, 1])) % 3), see = x => x == 1`,
	"records": `let s = {a: 0, b: 0}; const xs = repeat(n, () => s = (k => ({a: k % 2, b: +(k > 2)}))(discrete([1 + s.a, 2, 3, 1 + 4 * s.b, 2, 1]))), see = x => x.a == x.b`,
	"sum":     `const xs = repeat(n, () => flip(0.3)), see = x => x; condition(sum(xs) == 3)`,
}

func TestMostProbablePath(t *testing.T) {
	const evidence = `mapIndexed((i, x) => observe(Bernoulli({p: see(x) ? 0.8 : 0.25}), i % 3 == 0), xs)`
	for name, chain := range hiddenChains {
		t.Run(name, func(t *testing.T) {
			run := func(n int, text string, options hunch.Question) *hunch.Result {
				return must(query(t, must(hunch.Parse("m.wppl", fmt.Sprintf("const n = %d\n%s", n, text))), hunch.Data{}, options))
			}
			model, options := chain+"\n"+evidence, hunch.Question{MostProbable: true, Variables: []string{"xs"}}
			search := "const d = Infer({method: 'enumerate', maxExecutions: 1e6}, () => {" + model + "\nreturn xs })\nMAP(d).score + d.normalizationConstant"
			want := must(strconv.ParseFloat(run(5, search, hunch.Question{}).Value(), 64))
			if got := run(5, model, options).MostProbable().LogProbability; !(math.Abs(got-want) < 1e-9) {
				t.Errorf("the best path has a log probability of %v, want %v", got, want)
			}
			if !run(80, model, options).Exact() {
				t.Error("the best path of a long chain is not exact")
			}
		})
	}
}
