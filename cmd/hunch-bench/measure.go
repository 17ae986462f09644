package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// measurement is one run of one side.
type measurement struct {
	cpu, wall time.Duration
	doubted   bool // Hunch's status was 3
	posterior estimates
}

func (m measurement) rate() float64 { return m.posterior.smallestESS() / m.cpu.Seconds() }

// compare runs the two sides by turns, so that a change in the machine's load falls on both.
func (b *bench) compare(m model) (row, error) {
	built, err := b.build(m)
	if err != nil {
		return row{}, err
	}
	var peer, ours [seeds]measurement
	for i := range seeds {
		seed := strconv.Itoa(i + 1)
		if peer[i], err = b.measure(func(output string) *exec.Cmd {
			return exec.Command(built, "sample", "num_chains=4", "data", "file="+m.data(),
				"random", "seed="+seed, "output", "file="+output, "refresh=0")
		}, b.summarise); err != nil {
			return row{}, err
		}
		if ours[i], err = b.measure(func(output string) *exec.Cmd {
			return exec.Command(b.hunch, "run", m.program(), "--data", m.data(), "--seed", seed, "--output", output)
		}, b.summarise); err != nil {
			return row{}, err
		}
	}
	return newRow(m.name(), peer[:], ours[:]), nil
}

// measure times a command that writes its draws to a path, or beside it, and summarises those draws.
func (b *bench) measure(sampler func(output string) *exec.Cmd, summarise func(folder string) (estimates, error)) (m measurement, err error) {
	folder, err := os.MkdirTemp(b.scratch, "run")
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	command, start := sampler(filepath.Join(folder, "out.csv")), time.Now()
	err = quietly(command)
	m.wall = time.Since(start)
	if m.doubted = command.ProcessState.ExitCode() == 3; err != nil && !m.doubted {
		return m, err
	}
	m.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	m.posterior, err = summarise(folder)
	return m, err
}

func (b *bench) summarise(folder string) (estimates, error) {
	chains, err := filepath.Glob(filepath.Join(folder, "out_*.csv"))
	if err != nil {
		return nil, err
	}
	summary := filepath.Join(folder, "summary.csv")
	if err := quietly(exec.Command(b.stansummary(), append([]string{"--sig_figs", "12", "--csv_filename", summary}, chains...)...)); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(summary)
	if err != nil {
		return nil, err
	}
	return parseEstimates(string(text))
}
