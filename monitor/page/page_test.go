package page

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/hunch/hunch/monitor"
)

func observation(vehicle string, time, surprise float64) *monitor.Report {
	return &monitor.Report{
		Time: &time, Keys: map[string]string{"vehicle": vehicle}, LogLikelihood: new(-1.0),
		Readings: map[string]float64{"reading": 101}, Surprise: map[string]float64{"reading": surprise},
		Beliefs: map[string]monitor.Summary{"speed": {Mean: 100, Q5: 95, Q95: math.Inf(1)}},
	}
}

func poll(t *testing.T, p *Page, query string) (s state) {
	t.Helper()
	w := httptest.NewRecorder()
	p.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/state?"+query, nil))
	if err := json.Unmarshal(w.Body.Bytes(), &s); err != nil {
		t.Fatalf("%v: %s", err, w.Body)
	}
	return s
}

func TestABrowserGetsOnlyWhatItLacks(t *testing.T) {
	p := New("")
	p.Add(observation("a", 1, 0))
	seen := poll(t, p, "kind=vehicle&key=a")
	p.Add(observation("b", 2, 0))
	p.Add(observation("a", 3, 0.5))
	question := observation("a", 99, 0)
	question.LogLikelihood = nil
	p.Add(question)
	p.Add(&monitor.Report{Time: new(4.0), Keys: question.Keys, Left: true})
	p.Add(nil)

	s := poll(t, p, fmt.Sprintf("kind=vehicle&key=a&run=%s&after=%d", seen.Run, seen.Serial))
	want := "[[[k vehicle] [n a] [r reading 101] [s reading 0.5] [N  3] [b speed 100 95 <nil>]]]"
	if c := s.Chosen; fmt.Sprint(c.Frames) != want || c.Kept != 2 || !c.Left || !strings.Contains(fmt.Sprint(c.Answer), "[N  99]") || s.Observations != 3 {
		t.Errorf("after %d observations: %+v", s.Observations, c)
	}
	if c := poll(t, p, "kind=vehicle&key=a&run=another&after=1000").Chosen; len(c.Frames) != 2 {
		t.Errorf("a browser from another run got %v", c.Frames)
	}
}

func TestKeysAreRankedByRecentSurprise(t *testing.T) {
	p := New("")
	p.Add(observation("long ago", 0, math.MaxFloat64))
	for i := range 30_000 {
		p.Add(observation(fmt.Sprint("Car ", i%100), 1, float64(i%100)/10))
	}
	r := poll(t, p, "").Kinds[0]
	if r.Count != 101 || len(r.Top) != mostListed || r.Top[0].Name != "Car 99" || r.Top[mostListed-1].Name != "Car 80" {
		t.Errorf("the ranking is %+v", r)
	}
	if r = poll(t, p, "search=+car+1").Kinds[0]; r.Matches != 11 || r.Top[0].Name != "Car 1" || r.Top[1].Name != "Car 19" {
		t.Errorf("the search found %+v", r)
	}
}

func TestOddKeysStayApartAndCanBeChosen(t *testing.T) {
	p, long := New(""), strings.Repeat("é", 100_000)
	for _, name := range []string{long + "a", long + "b", "\xff", "\xfe", "a&key=b#"} {
		p.Add(observation(name, 0, 0))
	}
	top := poll(t, p, "").Kinds[0].Top
	if len(top) != 5 {
		t.Fatalf("there are %d keys", len(top))
	}
	for _, s := range top {
		if c := poll(t, p, "kind=vehicle&key="+url.QueryEscape(s.Name)).Chosen; c == nil || c.Kept != 1 {
			t.Errorf("%q has %+v", s.Name, c)
		}
	}
}

func liveBytes() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestMemoryIsBounded(t *testing.T) {
	const budget = 2 << 20
	for name, report := range map[string]func(i int) *monitor.Report{
		"one key":          func(i int) *monitor.Report { return observation("a", float64(i), 0) },
		"many keys":        func(i int) *monitor.Report { return observation(fmt.Sprint(i%500), float64(i), 0) },
		"keys in turn":     func(i int) *monitor.Report { return observation(fmt.Sprint(i/300), float64(i), 0) },
		"keys without end": func(i int) *monitor.Report { return observation(fmt.Sprintf("%300d", i), float64(i), 0) },
		"bad lines": func(i int) *monitor.Report {
			return &monitor.Report{SetAside: "late", Reason: fmt.Sprintf("%2000d", i), Warnings: []string{fmt.Sprint(i)}}
		},
	} {
		before, p := liveBytes(), New("")
		p.history.budget = budget
		for i := range 100 {
			p.Add(observation("watched", float64(i), 0))
		}
		poll(t, p, "kind=vehicle&key=watched")
		for i := range 30_000 {
			p.Add(report(i))
		}
		if held := liveBytes() - before; held > budget*5/4 {
			t.Errorf("%s: %d bytes are held", name, held)
		}
		s := poll(t, p, "kind=vehicle&key=watched")
		if s.Chosen.Kept != 100 || (s.Forgotten > 0) != (name == "keys without end") {
			t.Errorf("%s: the watched key has %d frames, and %d keys are forgotten", name, s.Chosen.Kept, s.Forgotten)
		}
	}
}

func TestTheMostSurprisedKeyKeepsItsHistory(t *testing.T) {
	p := New("")
	p.history.budget = 1 << 20
	for i := range 25_000 {
		p.Add(observation(fmt.Sprint(i%500), float64(i), float64(i%500)))
	}
	if surprised, calm := poll(t, p, "kind=vehicle&key=499").Chosen.Kept, poll(t, p, "kind=vehicle&key=0").Chosen.Kept; surprised != 50 || calm > 15 {
		t.Errorf("the surprised key has %d frames, and the calm one %d", surprised, calm)
	}
}

// stalled is a browser that takes nothing until it is released.
type stalled struct {
	http.ResponseWriter
	writing, release chan struct{}
}

func (s stalled) Write(b []byte) (int, error) {
	close(s.writing)
	<-s.release
	return len(b), nil
}

func TestAStalledBrowserHoldsNothingUp(t *testing.T) {
	p, browser := New(""), stalled{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
	defer close(browser.release)
	go p.ServeHTTP(browser, httptest.NewRequest(http.MethodGet, "/state", nil))
	<-browser.writing
	p.Add(observation("a", 0, 0))
	if n := poll(t, p, "").Observations; n != 1 {
		t.Errorf("there are %d observations", n)
	}
}

func TestRequests(t *testing.T) {
	for _, c := range []struct {
		local, method, host, path string
		status                    int
	}{
		{"127.0.0.1", "GET", "127.0.0.1:80", "/", 200},
		{"127.0.0.1", "GET", "LocalHost", "/state", 200},
		{"::1", "GET", "[::1]:80", "/monitor.js", 200},
		{"127.0.0.1", "GET", "site.example:80", "/state", 403},
		{"::1", "GET", "localhost.site.example", "/", 403},
		{"127.0.0.1", "GET", "127.0.0.1.site.example", "/state", 403},
		{"127.0.0.1", "GET", "", "/state", 403},
		{"192.0.2.1", "GET", "plant.example", "/state", 200},
		{"127.0.0.1", "POST", "localhost", "/state", 405},
		{"127.0.0.1", "GET", "localhost", "/absent", 404},
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(c.local)})
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, c.method, c.path, nil)
		r.Host = c.host
		New("").ServeHTTP(w, r)
		if w.Code != c.status || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none';") {
			t.Errorf("%+v: %d, %v", c, w.Code, w.Header())
		}
	}
}

func BenchmarkAdd(b *testing.B) {
	p, reports := New(""), make([]*monitor.Report, 10_000)
	for i := range reports {
		reports[i] = observation(fmt.Sprint(i), 0, 1)
	}
	for i := 0; b.Loop(); i++ {
		p.Add(reports[i%len(reports)])
	}
}
