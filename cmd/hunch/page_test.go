//go:build unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestThePageOutlastsTheInput(t *testing.T) {
	for flags, printed := range map[string]int{"--page": 3, "--listen 0 --quiet": 1, "--page --quiet --store " + t.TempDir(): 1} {
		command := exec.CommandContext(t.Context(), "hunch", strings.Fields("monitor ../../examples/river.wppl "+flags)...)
		var stdout strings.Builder
		command.Stdin, command.Stdout = strings.NewReader(`{"time": 1, "volume": 1120}`+"\n"+`{"time": 2, "volume": 1160}`+"\nnonsense\n"), &stdout
		stderr, err := command.StderrPipe()
		if err = cmp.Or(err, command.Start()); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(stderr)
		lines.Scan()
		address := strings.TrimPrefix(lines.Text(), "The page is at ")
		if !strings.HasPrefix(address, "http://127.0.0.1:") {
			t.Fatalf("it began with %q", lines.Text())
		}
		for !strings.Contains(lines.Text(), "until Ctrl-C") {
			if !lines.Scan() {
				t.Fatal("it ended with its input")
			}
		}
		status, state := getAs(t, address+"state", "localhost")
		for _, want := range []string{`"title":"river.wppl"`, `"ended":true`, `"observations":2`, `"line":"nonsense"`} {
			if status != http.StatusOK || !strings.Contains(state, want) {
				t.Errorf("%s: %s is not in %s", flags, want, state)
			}
		}
		if status, _ := getAs(t, address+"state", "site.example"); status != http.StatusForbidden {
			t.Errorf("under another name, the status is %d", status)
		}
		if err := cmp.Or(command.Process.Signal(os.Interrupt), command.Wait()); err != nil || strings.Count(stdout.String(), "\n") != printed {
			t.Errorf("%s: %v, after printing\n%s", flags, err, &stdout)
		}
	}
}

func TestOneSignalEndsAStoredMonitorAndItsPage(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "hunch", "monitor", "../../examples/river.wppl", "--page", "--store", t.TempDir())
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, command.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(stdin, `{"time": 1, "volume": 1120}`+"\n"); err != nil || !bufio.NewScanner(stdout).Scan() {
		t.Fatalf("there was no report: %v", err)
	}
	if err := cmp.Or(command.Process.Signal(os.Interrupt), command.Wait()); err != nil {
		t.Error(err)
	}
}

// getAs sends a request to an address, with some Host header.
func getAs(t *testing.T, address, host string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(response.Body)
	if err = cmp.Or(err, response.Body.Close()); err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func TestThePageIsOnLoopbackUnlessAHostIsGiven(t *testing.T) {
	for text, want := range map[string]string{
		"8080": "127.0.0.1:8080", ":8080": "127.0.0.1:8080", "0.0.0.0:80": "0.0.0.0:80", "[::1]:0": "[::1]:0",
		"": "", "localhost": "", "65536": "", "http://localhost:80": "",
	} {
		var got string
		if err := addressFlag(&got).Set(text); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	if said := announcement(&net.TCPAddr{IP: net.IPv6zero, Port: 80}); !strings.Contains(said, "http://127.0.0.1:80/\nAnyone") {
		t.Errorf("on every interface, it says %q", said)
	}
}

func TestThePagesPortIsTaken(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	said, err := exec.CommandContext(t.Context(), "hunch", "monitor", "../../examples/river.wppl", "--listen", listener.Addr().String()).CombinedOutput()
	if err == nil || !strings.Contains(string(said), "in use; give another port") {
		t.Errorf("%v: %s", err, said)
	}
}
