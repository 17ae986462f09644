//go:build unix

package main

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// startLongRun starts a model that prints at every gradient, and returns once it has printed so often
// that it has many draws. Until its standard error is read further, it can get no more than a pipe ahead.
func startLongRun(t *testing.T) (command *exec.Cmd, stdout *strings.Builder, stderr io.Reader) {
	t.Helper()
	command = exec.CommandContext(t.Context(), "hunch", "run", "m.stan", "--seed", "1", "--output", "out.csv",
		"--chains", "1", "--warmup", "200", "--max-depth", "3", "--draws", "1000000")
	command.Dir, stdout = t.TempDir(), &strings.Builder{}
	command.Stdout = stdout
	model := `parameters { real mu; } model { print("at ", mu); mu ~ std_normal(); }`
	if err := os.WriteFile(filepath.Join(command.Dir, "m.stan"), []byte(model), 0o600); err != nil {
		t.Fatal(err)
	}
	stderr, err := command.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	for range 30_000 {
		if !lines.Scan() {
			t.Fatal("the run ended by itself")
		}
	}
	return command, stdout, stderr
}

func TestInterruptKeepsTheDrawsSoFar(t *testing.T) {
	command, stdout, stderr := startLongRun(t)
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	advice, _ := io.ReadAll(stderr)
	if err := command.Wait(); err != nil {
		t.Fatalf("%v: %s", err, advice[max(len(advice)-500, 0):])
	}
	if !strings.Contains(stdout.String(), " mu ") || !strings.Contains(stdout.String(), "stopped early") {
		t.Errorf("the summary is\n%s", stdout)
	}
	saved, err := os.ReadFile(filepath.Join(command.Dir, "out.csv"))
	if rows := strings.Count(string(saved), "\n"); err != nil || rows < 1000 || rows > 500_000 {
		t.Errorf("%d rows were saved: %v", rows, err)
	}
}

func TestASecondInterruptExitsAtOnce(t *testing.T) {
	command, _, _ := startLongRun(t)
	// The run soon blocks on the full pipe, where it cannot notice the first signal.
	time.Sleep(300 * time.Millisecond)
	go func() {
		for command.Process.Signal(os.Interrupt) == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	err := command.Wait()
	if status, _ := command.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() {
		t.Errorf("it was not ended by the signal: %v", err)
	}
	if entries, _ := os.ReadDir(command.Dir); len(entries) != 1 {
		t.Errorf("it left %v", entries)
	}
}

func TestInterruptGivesAProgramsAnswerSoFar(t *testing.T) {
	command := exec.CommandContext(t.Context(), "hunch", "run", "m.wppl", "--seed", "1")
	command.Dir = t.TempDir()
	program := `Infer({method: 'forward', samples: 6e7}, () => { display('one more run'); return gaussian(0, 1) })`
	if err := os.WriteFile(filepath.Join(command.Dir, "m.wppl"), []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	var advice strings.Builder
	command.Stderr = &advice
	stdout, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := io.CopyN(io.Discard, stdout, 50_000); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(stdout)
	if err := command.Wait(); err != nil || !strings.Contains(string(rest), " : ") || !strings.Contains(advice.String(), "stopped early") {
		t.Errorf("%v: %s%s", err, rest[max(len(rest)-500, 0):], &advice)
	}
}
