package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/hunch/hunch"
)

//go:embed pump.bif
var files embed.FS

const (
	maxBodyBytes = 16 << 10
	maxQueryTime = time.Second
)

// service shares one prepared model among all requests, with no lock.
type service struct{ pump *hunch.Prepared }

func newHandler(ctx context.Context) (http.Handler, error) {
	model, err := hunch.LoadFS(files, "pump.bif")
	if err != nil {
		return nil, err
	}
	pump, err := model.Prepare(ctx, hunch.Data{}, hunch.Options{})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /diagnosis", service{pump}.diagnose)
	return http.MaxBytesHandler(mux, maxBodyBytes), nil
}

// diagnosis is the body of a reply.
type diagnosis struct {
	Faults    map[string]map[string]float64 `json:"faults"`    // the probability of each state of each part
	Likeliest map[string]string             `json:"likeliest"` // the most probable states of the parts together
	// Surprise is minus the log probability of the symptoms. A high one suggests a fault that the model lacks.
	Surprise float64 `json:"surprise"`
}

// diagnose takes a JSON object of variables and their states.
func (s service) diagnose(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		refuse(w, err, http.StatusBadRequest)
		return
	}
	var symptoms hunch.Evidence
	if err := json.Unmarshal(body, &symptoms); err != nil {
		refuse(w, errors.New(`the body should be one JSON object, such as {"noise": "whine"}`), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxQueryTime)
	defer cancel()
	d, err := s.explain(ctx, symptoms)
	if err != nil {
		refuse(w, err, http.StatusInternalServerError)
		return
	}
	reply(w, http.StatusOK, d)
}

func (s service) explain(ctx context.Context, symptoms hunch.Evidence) (diagnosis, error) {
	question := hunch.Question{Observe: symptoms, Variables: []string{"bearing", "intake", "seal"}}
	marginals, err := s.pump.Query(ctx, question)
	if err != nil {
		return diagnosis{}, err
	}
	question.MostProbable = true
	best, err := s.pump.Query(ctx, question)
	if err != nil {
		return diagnosis{}, err
	}
	logEvidence, _ := marginals.LogEvidence()
	d := diagnosis{Faults: map[string]map[string]float64{}, Likeliest: best.MostProbable().Values, Surprise: max(-logEvidence, 0)}
	for _, part := range question.Variables {
		if d.Faults[part], err = marginals.Probabilities(part); err != nil {
			return diagnosis{}, err
		}
	}
	return d, nil
}

// refuse replies with an error, under the status of its kind if it has one.
func refuse(w http.ResponseWriter, err error, status int) {
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		status = http.StatusRequestEntityTooLarge
	case errors.As(err, new(*hunch.OptionError)): // an unknown variable or state
		status = http.StatusBadRequest
	case errors.As(err, new(*hunch.ImpossibleError)):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		status = http.StatusServiceUnavailable
	}
	reply(w, status, map[string]string{"error": err.Error()})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Printf("the reply was not sent: %v", err)
	}
}
