package hunch_test

import (
	"testing"

	"github.com/hunch/hunch"
)

func BenchmarkAPreparedNetwork(b *testing.B) {
	p := must(must(hunch.Load("examples/bakery.bif")).Prepare(b.Context(), hunch.Data{}, hunch.Options{}))
	all := must(p.Query(b.Context(), hunch.Question{})).Marginals()
	evidence := hunch.Evidence{}
	for i := 0; i < len(all); i += 8 {
		evidence[all[i].Name] = all[i].States[0]
	}
	b.ReportAllocs()
	for b.Loop() {
		must(p.Query(b.Context(), hunch.Question{Observe: evidence})).Marginals()
	}
}
