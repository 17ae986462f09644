package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// preamble declares all that a random model may use. Some loops over N stay loops and some unroll, and
// the data repeat, so that plates can condense.
const preamble = `
functions {
  real clip(real x, real limit) {
    if (x > limit) return limit + log1p(x - limit);
    if (x < -limit) return -limit;
    return x;
  }
  real first_above(vector v, real level) {
    for (i in 1:size(v)) {
      if (v[i] > level) return v[i] * i / size(v);
    }
    return level;
  }
  vector either(vector v, real x) {
    if (x > 0) return v * sqrt(x);
    else return reverse(v);
  }
  real power(real x, int n) {
    if (n == 0) return 1;
    return x * power(x, n - 1);
  }
}
transformed data {
  int N = %d;
  int K = 3;
  int G = 5;
  vector[N] x;
  vector[N] y;
  matrix[N, K] X;
  array[N] int g;
  array[N] int z;
  for (n in 1:N) {
    x[n] = (n * 7 %% 4) / 2.0 - 0.7;
    y[n] = sin(n);
    g[n] = n * n %% G + 1;
    z[n] = n %% 3 == 0;
    for (k in 1:K) X[n, k] = cos(n * k);
  }
}
parameters {
  real a;
  real b;
  real<lower=0> s;
  vector[N] v;
  vector[K] w;
  vector[G] u;
}
model {
  real r = a;
  real t = 0;
  int pick = 1;
  vector[N] p = v;
  vector[N] q = x * b;
  vector[K] c = w;
  matrix[K, K] B = w * w';
  matrix[N, K] C = X;
%s
%s
}
`

// generator writes random, well-typed Stan statements whose values stay moderate.
type generator struct {
	*rand.Rand
	rows, columns []string // the variables in scope that run over 1:N and 1:K
	size          int      // N
	loops, names  int
}

func rowsOfModel(seed uint64) int { return []int{7, 12, 23}[seed%3] }

func randomModel(seed uint64) string { return randomModelOn(rowsOfModel(seed), seed) }

func randomModelOn(rows int, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), size: rows}
	body := g.statements(2+g.IntN(5), 3)
	var uses strings.Builder
	for _, use := range []string{"r", "sin(t)", "dot_self(p)", "sum(q .* y)", "log_sum_exp(c)", "sum(B)", "sum(tanh(C))"} {
		if g.IntN(2) == 0 {
			fmt.Fprintf(&uses, "target += %s;\n", use)
		}
	}
	return fmt.Sprintf(preamble, g.size, body, uses.String())
}

// fill replaces each $X of a randomly chosen template by a random phrase of that sort.
func (g *generator) fill(depth int, templates ...string) string {
	pieces := strings.Split(templates[g.IntN(len(templates))], "$")
	for i, piece := range pieces[1:] {
		pieces[i+1] = g.phrase(piece[0], depth-1) + piece[1:]
	}
	return strings.Join(pieces, "")
}

func (g *generator) phrase(sort byte, depth int) string {
	switch sort {
	case 'R':
		return g.real(depth)
	case 'V':
		return g.vector(depth)
	case 'n':
		return g.index(g.rows, g.size, "g[$n]", "pick")
	case 'k':
		return g.index(g.columns, 3, "1 + z[$n]")
	case 'D':
		return g.fill(depth, "x[$n]", "y[$n]", "X[$n, $k]", "z[$n]", "0.5", "1.25")
	case 'B':
		return g.fill(depth, "$R > 0.13", "z[$n] == 1", "x[$n] < 0", "($R < 0.21 && g[$n] > 2)", "(z[$n] || $R > 0.37)")
	}
	return g.statements(1+g.IntN(3), depth)
}

func (g *generator) index(open []string, size int, others ...string) string {
	switch {
	case g.IntN(12) == 0:
		return g.fill(0, others...)
	case len(open) > 0 && g.IntN(8) > 0:
		return open[g.IntN(len(open))]
	}
	return fmt.Sprint(1 + g.IntN(size))
}

func (g *generator) real(depth int) string {
	if depth <= 0 || g.IntN(5) == 0 {
		return g.fill(0, "a", "b", "s", "r", "t", "$D", "$D", "v[$n]", "p[$n]", "q[$n]", "u[g[$n]]", "w[$k]", "c[$k]", "B[$k, $k]", "C[$n, $k]")
	}
	return g.fill(depth, "($R + $R)", "($R - $R)", "($R * $R)", "($D * $R)", "tanh($R)", "square($R)", "($R / (1 + square($R)))",
		"log1p_exp($R)", "log_sum_exp($R, $R)", "exp(sin($R))", "($B ? $R : $R)", "(a > 0 ? sqrt(a) * $R : log(-a))", "clip($R, 0.4)",
		"mean($V)", "first_above($V, 0.41)", "power(tanh($R), 3)", "(X[$n] * c)", "sum(head(p, g[$n]))", "log(1 + square($R))",
		"normal_lpdf($R | $R, s) / 9", "max(c)", "lgamma(1 + square(tanh($R)))")
}

func (g *generator) vector(depth int) string {
	if depth <= 0 || g.IntN(4) == 0 {
		return g.fill(0, "x", "v", "p", "q", "u[g]", "(X * c)", "C[:, $k]", "(a + b * x)")
	}
	return g.fill(depth, "($V + $V)", "($V .* $V)", "($R * $V)", "($V - $R)", "tanh($V)", "reverse($V)", "(cumulative_sum($V) / N)",
		"either($V, $R + 0.01)", "softmax($V)", "(C * w)", "append_row(tail($V, N - 1), $R)", "($B ? $V : $V)")
}

func (g *generator) statements(count, depth int) string {
	var out strings.Builder
	for range count {
		out.WriteString(g.statement(depth) + "\n")
	}
	return out.String()
}

func (g *generator) statement(depth int) string {
	kind := g.IntN(10)
	if g.loops >= 2 && kind < 3 {
		kind = 9
	}
	switch {
	case depth > 0 && kind < 3:
		return g.loop(&g.rows, depth, "1:N", "1:N", "1:N", "2:N", "1:g[$n]", "$n:N", "pick:7")
	case depth > 0 && kind == 3:
		return g.loop(&g.columns, depth, "1:K", "1:$k")
	case depth > 0 && kind == 4:
		return g.fill(depth, "if ($B) {\n$S}", "if ($B) {\n$S} else {\n$S}")
	case depth > 0 && kind == 5 && g.IntN(2) == 0:
		g.names++
		g.loops++
		defer func() { g.loops-- }()
		return strings.ReplaceAll(g.fill(depth, "{ real LEFT = 1.5 + tanh($R); while (LEFT > 0.1) { LEFT -= 0.6 + 0.2 * sin(a);\n$S} t += LEFT; }"),
			"LEFT", fmt.Sprint("left", g.names, "_", depth))
	case g.loops > 0 && kind == 6 && g.IntN(2) == 0:
		return g.fill(2, "if ($B) break;", "if ($B) continue;")
	}
	return g.fill(3, "r = tanh($R);", "t += sin($R) / 9;", "r = 0.5 * r + tanh($R);", "p[$n] = tanh($R);", "q[$n] += sin($R) / 9;",
		"c[$k] = tanh($R);", "B[$k, $k] = sin($R);", "C[$n, $k] = sin($R);", "p = tanh($V);", "q = sin($V);", "q[2:N] = q[1:N - 1];",
		"c = tanh(B * c / 4);", "C[$n] = c';", "p[g] = tanh($V);", "pick = $B ? 2 : 5;", "target += $R;", "target += $D * $R;",
		"y[$n] ~ normal($R, s);", "y ~ normal($V, s);", "y[$n] ~ normal(a + u[g[$n]] + b * $D, s);", "z ~ bernoulli_logit($V);",
		"z[$n] ~ bernoulli_logit($R);", "g[$n] ~ poisson(s);", "y ~ student_t(4, $V, s);", "target += normal_lpdf($V | 0, 1 + s) - $R;",
		"{ vector[g[$n]] few; for (j in 1:size(few)) few[j] = $R * j; t += tanh(log_sum_exp(few)); }")
}

func (g *generator) loop(open *[]string, depth int, ranges ...string) string {
	g.names++
	name, bounds := fmt.Sprint("i", g.names), g.fill(0, ranges...)
	*open, g.loops = append(*open, name), g.loops+1
	body := g.phrase('S', depth-1)
	*open, g.loops = (*open)[:len(*open)-1], g.loops-1
	return fmt.Sprintf("for (%s in %s) {\n%s}", name, bounds, body)
}
