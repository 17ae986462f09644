package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func post(ctx context.Context, t *testing.T, body string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := newHandler(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodPost, "/diagnosis", strings.NewReader(body)))
	return response
}

func TestAWetFloorPointsToTheSeal(t *testing.T) {
	var got diagnosis
	if err := json.Unmarshal(post(t.Context(), t, `{"floor": "wet", "bearing": "worn"}`).Body.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	const leaking, tight = 0.08 * 0.3 * 0.9, 0.08 * 0.7 * 0.05
	if math.Abs(got.Faults["seal"]["leaking"]-leaking/(leaking+tight))+math.Abs(got.Surprise+math.Log(leaking+tight)) > 1e-12 ||
		!maps.Equal(got.Likeliest, map[string]string{"bearing": "worn", "intake": "clear", "seal": "leaking"}) {
		t.Errorf("got %+v", got)
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{`noise=whine`, 400, "one JSON object"},
		{`{"noize": "whine"}`, 400, "did you mean noise?"},
		{`{"noise": ["bang"]}`, 400, "noise has no state"},
		{`{"noise": null}`, 400, "leave out"},
		{`{"flow": "none", "intake": "clear", "floor": "dry"}`, 422, "flow=none and intake=clear cannot hold together"},
		{strings.Repeat(" ", maxBodyBytes) + "{}", 413, "too large"},
	} {
		if got := post(t.Context(), t, c.body); got.Code != c.status || !strings.Contains(got.Body.String(), c.want) {
			t.Errorf("%.60s gave %d: %s", c.body, got.Code, got.Body)
		}
	}
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if got := post(late, t, "{}"); got.Code != http.StatusServiceUnavailable {
		t.Errorf("a late request gave %d: %s", got.Code, got.Body)
	}
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	server := httptest.NewUnstartedServer(nil) // for its listener
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	listener := closeSignal{server.Listener, make(chan struct{})}
	stopped := make(chan error)
	go func() {
		stopped <- serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			<-listener.closed
			w.WriteHeader(http.StatusAccepted)
		}))
	}()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String(), nil)
	request.RequestURI = ""
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(response.Body.Close(), <-stopped); err != nil || response.StatusCode != http.StatusAccepted {
		t.Errorf("got %s; %v", response.Status, err)
	}
}

type closeSignal struct {
	net.Listener
	closed chan struct{}
}

func (l closeSignal) Close() error {
	close(l.closed)
	return l.Listener.Close()
}
