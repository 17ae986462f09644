package monitor_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/monitor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func networkOf(t testing.TB, model *hunch.Model) *monitor.Network {
	return monitor.NetworkOf(must(model.Prepare(t.Context(), hunch.Data{}, hunch.Options{})))
}

func parse(t testing.TB, text string) *monitor.Network {
	return networkOf(t, must(hunch.Parse("test.wppl", text)))
}

func start(t testing.TB, network *monitor.Network, options monitor.Options) *monitor.Monitor {
	t.Helper()
	m, err := monitor.Start(t.Context(), network, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// say gives a monitor a line that it must use, and returns the last report.
func say(t testing.TB, m *monitor.Monitor, format string, args ...any) *monitor.Report {
	t.Helper()
	reports := m.Handle(fmt.Appendf(nil, format, args...))
	for _, r := range reports {
		if r.SetAside != "" {
			t.Fatalf("%s is set aside: %s", r.Line, r.Reason)
		}
	}
	if len(reports) == 0 {
		t.Fatalf("no report for "+format, args...)
	}
	return reports[len(reports)-1]
}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g within %.2g", what, got, want, tolerance)
	}
}
