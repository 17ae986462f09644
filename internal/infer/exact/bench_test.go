package exact_test

import (
	"testing"

	"github.com/hunch/hunch/internal/infer/exact"
)

func BenchmarkMarginals(b *testing.B) {
	for _, c := range []struct {
		name string
		make func() *network
	}{
		{"small", func() *network { return tangle(40, 10, 4) }},
		{"tangle", func() *network { return tangle(200, 30, 4) }},
		{"lattice", func() *network { return lattice(18) }},
		{"chain", func() *network { return hiddenMarkov(0.8, opposed(100000)) }},
		{"star", func() *network { return star(opposed(25000)) }},
		{"ring", func() *network { return ring(100000) }},
		{"dice", func() *network { return dice(200) }},
		{"anyOf", func() *network { return anyOf(50000, 1e-5) }},
		{"diagnosis", func() *network { return diagnosis(600, 4000) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			n := c.make()
			estimate := n.prepare(b, exact.Options{}).Estimate
			for b.Loop() {
				n.solve(b, exact.Options{})
			}
			b.ReportMetric(estimate.Operations, "estimated-ops")
			b.ReportMetric(estimate.Bytes, "estimated-bytes")
		})
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, n := range map[string]*network{"lattice": lattice(200), "clique": clique(45), "tangle": tangle(100000, 100000, 3)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(n.prepare(b, exact.Options{}).Operations, "estimated-ops")
			}
		})
	}
}

func BenchmarkCircuit(b *testing.B) {
	for name, n := range map[string]*network{"small": tangle(40, 10, 4), "chain": hiddenMarkov(0.8, opposed(5000)), "dice": dice(25)} {
		b.Run(name, func(b *testing.B) {
			p := exact.NewPrepared(&n.Factors)
			for b.Loop() {
				if _, err := fromCircuit(b.Context(), p, n.Question); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
