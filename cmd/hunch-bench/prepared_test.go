package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hunch/hunch/internal/lang/network"
	"github.com/hunch/hunch/internal/source"
)

func TestAPreparedRatioCountsOnlyIfTheMarginalsAgree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.uai")
	if err := os.WriteFile(path, []byte("BAYES 2  2 2  2  1 0  2 0 1  2 0.4 0.6  4 0.5 0.5  0 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	var rows []preparedRow
	for _, p := range []float64{0.25, 0.26} {
		r, peer := preparedRow{name: "a"}, solution{Variables: map[string]marginal{"0": {map[string]float64{"0": p}}}}
		if err := r.timeHunch(path, []map[string]string{{"1": "1"}}, []solution{peer}, 0); err != nil || r.ours <= 0 {
			t.Fatal(r, err)
		}
		r.peer, r.ours = 2e-3, 2e-5
		rows = append(rows, r)
	}
	if got := preparedTable(rows); !strings.Contains(got, "| 2,000 | 20.0 | 100 |") || strings.Count(got, "not counted") != 1 {
		t.Errorf("the table is\n%s", got)
	}
}

func TestSetsMayBeAboutTheSameVariables(t *testing.T) {
	n, _, err := network.Read(&source.File{Name: "a.uai", Text: "BAYES 3  2 2 2  3  1 0  1 1  1 2  2 0.5 0.5  2 0.5 0.5  2 0.5 0.5"})
	if err != nil {
		t.Fatal(err)
	}
	for same, want := range map[bool]int{true: 2, false: 6} {
		findings := map[string]bool{}
		for _, set := range drawSets(n, 100, same) {
			for name, state := range set {
				findings[name+"="+state] = true
			}
		}
		if len(findings) != want {
			t.Errorf("the findings are %v, and should be %d", slices.Sorted(maps.Keys(findings)), want)
		}
	}
}
