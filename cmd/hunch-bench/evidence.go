package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/lang/network"
	"github.com/hunch/hunch/internal/view"
)

// plainCopy saves a network in BIF with plain names, since pyAgrum refuses some. Both sides read that.
func (b *bench) plainCopy(m model) (path string, _ *view.Network, _ error) {
	path = filepath.Join(b.scratch, "network.bif")
	if err := quietly(exec.Command(b.hunch, "convert", string(m)+".bif.gz", "--output", path)); err != nil {
		return "", nil, err
	}
	file, err := data.ReadText(path)
	if err != nil {
		return "", nil, err
	}
	n, _, err := network.Read(file)
	return path, n, err
}

// drawSets draws some sets of evidence, each about its own variables or all about the same.
func drawSets(n *view.Network, count int, sameVariables bool) (sets []map[string]string) {
	for seed := range uint64(count) {
		r := rand.New(rand.NewPCG(seed, 0))
		which := r
		if sameVariables {
			which = rand.New(rand.NewPCG(0, 1))
		}
		sets = append(sets, drawEvidence(n, r, which))
	}
	return sets
}

// writeEvidence saves some sets of evidence, and returns their files.
func (b *bench) writeEvidence(sets []map[string]string) (files []string, _ error) {
	for i, set := range sets {
		name := filepath.Join(b.scratch, fmt.Sprintf("evidence%d.json", i))
		text, err := json.Marshal(set)
		if err = cmp.Or(err, os.WriteFile(name, text, 0o600)); err != nil {
			return nil, err
		}
		files = append(files, name)
	}
	return files, nil
}

// drawEvidence runs a network forwards, and reveals a tenth of its variables. As in diagnosis, most are
// leaves: four in five, if there are enough. The states come from r, and the variables from which.
func drawEvidence(n *view.Network, r, which *rand.Rand) map[string]string {
	tables, isParent := make([]view.Table, len(n.Sizes)), make([]bool, len(n.Sizes))
	for _, t := range n.Tables {
		tables[t.Last()] = t
		for _, parent := range t.Parents() {
			isParent[parent] = true
		}
	}
	states := map[int]int{}
	var draw func(v int) int
	draw = func(v int) int {
		if _, drawn := states[v]; !drawn {
			row, t, total := 0, tables[v], 0.0
			for _, parent := range t.Parents() {
				row = row*n.Sizes[parent] + draw(parent)
			}
			for state, p := range t.Values[row*n.Sizes[v]:][:n.Sizes[v]] {
				if total += p; r.Float64()*total < p {
					states[v] = state
				}
			}
		}
		return states[v]
	}
	evidence, wanted := map[string]string{}, (len(n.Sizes)+9)/10
	reveal := func(upTo int, onlyLeaves bool) {
		for _, v := range which.Perm(len(n.Sizes)) {
			if len(evidence) < upTo && (!onlyLeaves || !isParent[v]) {
				evidence[n.Named[v].Name] = n.Named[v].States[draw(v)]
			}
		}
	}
	reveal(wanted-wanted/5, true)
	reveal(wanted, false)
	return evidence
}
