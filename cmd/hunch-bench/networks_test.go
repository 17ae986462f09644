package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hunch/hunch/internal/lang/network"
	"github.com/hunch/hunch/internal/source"
)

func TestEvidenceIsDrawnFromTheNetwork(t *testing.T) {
	n, _, err := network.Read(&source.File{Name: "a.uai", Text: "BAYES 2  3 2  2  2 1 0  1 1  6 0.5 0.5 0  0 1 0  2 0.4 0.6"})
	if err != nil {
		t.Fatal(err)
	}
	const draws = 4000
	counts, r := map[string]float64{}, rand.New(rand.NewPCG(1, 2))
	for range draws {
		counts[drawEvidence(n, r, r)["0"]]++
	}
	if len(counts) != 2 || math.Abs(counts["0"]/draws-0.2) > 4*math.Sqrt(0.2*0.8/draws) {
		t.Errorf("the leaf's states were %v, and should be 0 and 1 in the ratio 1 to 4", counts)
	}
}

func TestARatioCountsOnlyIfTheMarginalsAgree(t *testing.T) {
	parse := func(exact, probabilities string) (s solution) {
		if err := json.Unmarshal([]byte(`{"exact": `+exact+`, "variables": {"a": {"probabilities": {`+probabilities+`}}}}`), &s); err != nil {
			t.Fatal(err)
		}
		return s
	}
	peer := parse("true", `"y": 0.3, "n": 0.7`)
	for i, ours := range []solution{parse("true", `"y": 0.30001, "n": 0.69999`), parse("true", `"y": 0.301, "n": 0.699`), parse("true", `"y": 0.3`), parse("false", `"y": 0.3, "n": 0.7`)} {
		if why := ours.differsFrom(peer); (why == "") != (i == 0) {
			t.Errorf("case %d: %q", i, why)
		}
	}
	got := networkTable([]networkRow{
		{name: "fast", peer: []float64{0.004, 0.016}, ours: []float64{0.0002, 0.0002}, peakBytes: 2e8},
		{name: "slow", peer: []float64{1}, ours: []float64{0.1}},
		{name: "wrong", peer: []float64{1}, ours: []float64{1}, void: "the marginals differ"},
	})
	for _, want := range []string{"| fast | 8.0 | 0.200 | 40.0 | 20.0 | 200 |", "| – | – | – | not counted", "**20.0** | | | 2 of 3", "**10.0** | | | slow"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}
