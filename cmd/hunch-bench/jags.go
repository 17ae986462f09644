package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/hunch/hunch/internal/posterior"
)

// JAGS makes as many draws as Hunch does by default, after as little burn-in as these models need.
const jagsChains, jagsBurnIn, jagsDraws = 4, 200, 1000

// compareGibbs returns the report on some models that are written both in Stan and in BUGS.
func (b *bench) compareGibbs(models []model) (string, error) {
	rows := make([]row, len(models))
	for i, m := range models {
		fmt.Fprintf(os.Stderr, "%d/%d %s\n", i+1, len(models), m.name())
		var err error
		if rows[i], err = b.compareWithJAGS(m); err != nil {
			fmt.Fprintln(os.Stderr, err)
			rows[i] = row{name: m.name(), void: "a run failed"}
		}
	}
	return fmt.Sprintf("%s\nMedians of %d seeds on %s, with %s.", table("JAGS", rows), seeds, hardware(), runtime.Version()), nil
}

// compareWithJAGS gives JAGS the better of its results with and without its glm module.
func (b *bench) compareWithJAGS(m model) (row, error) {
	text, err := os.ReadFile(string(m) + ".bug")
	if err != nil {
		return row{}, err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	list, found := strings.CutPrefix(first, "# monitor:")
	if !found {
		return row{}, fmt.Errorf(`%s.bug does not begin with "# monitor:" and its variables`, m)
	}
	monitored := strings.Fields(list)
	var plain, glm, ours [seeds]measurement
	for i := range seeds {
		var errs [3]error
		plain[i], errs[0] = b.measureJAGS(m, monitored, i+1, "")
		glm[i], errs[1] = b.measureJAGS(m, monitored, i+1, "load glm\n")
		ours[i], errs[2] = b.measure(func(output string) *exec.Cmd {
			return exec.Command(b.hunch, "run", m.program(), "--data", m.data(), "--method", "gibbs",
				"--query", strings.Join(monitored, ","), "--seed", strconv.Itoa(i+1), "--output", output)
		}, readStanCSV)
		if err := errors.Join(errs[:]...); err != nil {
			return row{}, err
		}
	}
	if medians(glm[:]).rate <= medians(plain[:]).rate {
		return newRow(m.name(), plain[:], ours[:]), nil
	}
	r := newRow(m.name(), glm[:], ours[:])
	r.notes = append(r.notes, "JAGS with glm")
	return r, nil
}

func (b *bench) measureJAGS(m model, monitored []string, seed int, modules string) (measurement, error) {
	text, err := os.ReadFile(m.data())
	if err != nil {
		return measurement{}, err
	}
	dump, err := rDump(text)
	if err != nil {
		return measurement{}, fmt.Errorf("%s: %w", m.data(), err)
	}
	program, err := os.ReadFile(string(m) + ".bug")
	if err != nil {
		return measurement{}, err
	}
	files := map[string]string{"model.bug": string(program), "data.R": dump}
	script := fmt.Sprintf("%smodel in model.bug\ndata in data.R\ncompile, nchains(%d)\n", modules, jagsChains)
	for chain := 1; chain <= jagsChains; chain++ {
		name := fmt.Sprintf("start%d.R", chain)
		files[name] = fmt.Sprintf("\".RNG.name\" <- \"base::Mersenne-Twister\"\n\".RNG.seed\" <- %d\n", seed*jagsChains+chain)
		script += fmt.Sprintf("parameters in %s, chain(%d)\n", name, chain)
	}
	files["script"] = fmt.Sprintf("%sinitialize\nupdate %d\nmonitor %s\nupdate %d\ncoda *\nexit\n",
		script, jagsBurnIn, strings.Join(monitored, "\nmonitor "), jagsDraws)
	var unwritten error
	made, err := b.measure(func(output string) *exec.Cmd {
		command := exec.Command(b.jags, "script")
		command.Dir = filepath.Dir(output)
		command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1") // whose idle threads would spin, and count against JAGS
		for name, content := range files {
			unwritten = errors.Join(unwritten, os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o644))
		}
		return command
	}, readCODA)
	return made, errors.Join(unwritten, err)
}

// rDump turns a JSON object of numbers, vectors and matrices into the data that JAGS reads.
func rDump(text []byte) (dump string, _ error) {
	var variables map[string]json.RawMessage
	if err := json.Unmarshal(text, &variables); err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := string(variables[name])
		if rows := [][]json.Number(nil); json.Unmarshal(variables[name], &rows) == nil && len(rows) > 0 {
			var byColumns []string
			for column := range rows[0] {
				for _, row := range rows {
					if len(row) != len(rows[0]) {
						return "", fmt.Errorf("the rows of %s differ in length", name)
					}
					byColumns = append(byColumns, row[column].String())
				}
			}
			value = fmt.Sprintf("structure(c(%s), .Dim=c(%d,%d))", strings.Join(byColumns, ","), len(rows), len(rows[0]))
		}
		dump += fmt.Sprintf("%q <- %s\n", name, strings.NewReplacer("[", "c(", "]", ")").Replace(value))
	}
	return dump, nil
}

// readCODA summarises JAGS's draws. Its index names each element, whose draws are together in each chain's file.
func readCODA(folder string) (estimates, error) {
	index, err := os.ReadFile(filepath.Join(folder, "CODAindex.txt"))
	if err != nil {
		return nil, err
	}
	var columns []posterior.Column
	for line := range strings.Lines(string(index)) {
		name, _, _ := strings.Cut(line, " ")
		columns = append(columns, posterior.Column{Name: name})
	}
	for chain := 1; chain <= jagsChains; chain++ {
		text, err := os.ReadFile(filepath.Join(folder, fmt.Sprintf("CODAchain%d.txt", chain)))
		if err != nil {
			return nil, err
		}
		fields := strings.Fields(string(text)) // an iteration and a value, by turns
		if len(fields) != 2*jagsDraws*len(columns) {
			return nil, fmt.Errorf("JAGS wrote %d draws of %d variables", len(fields)/2, len(columns))
		}
		for i := range len(fields) / 2 {
			x, err := strconv.ParseFloat(fields[2*i+1], 64)
			if err != nil {
				return nil, err
			}
			columns[i/jagsDraws].Values = append(columns[i/jagsDraws].Values, x)
		}
	}
	return estimatesOf(posterior.DrawsOf(columns, jagsChains)), nil
}

func readStanCSV(folder string) (estimates, error) {
	chains, err := filepath.Glob(filepath.Join(folder, "out_*.csv"))
	if err != nil {
		return nil, err
	}
	draws, err := posterior.ReadFiles(chains)
	if err != nil {
		return nil, err
	}
	return estimatesOf(draws), nil
}

func estimatesOf(draws *posterior.Draws) estimates {
	all := estimates{}
	for _, e := range posterior.Summarise(draws, 1).Elements {
		all[e.Name] = estimate{e.Mean, e.SD, e.Q5, e.Q95, e.ESSBulk, e.ESSTail}
	}
	return all
}
