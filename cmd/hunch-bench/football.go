package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/special"
)

// league is the data of examples/trueskill.stan.
type league struct {
	names  []string
	side   [][]int
	winner []int
}

const unknownResult = 3

// trueSkill is a file of another system's online ratings, with the constants that the model has too.
type trueSkill struct {
	Beta    float64
	Draws   float64 `json:"draw_probability"`
	Ratings map[string]struct{ Mu, Sigma float64 }
}

// compareFootball takes the paths of the model, of some matches, of their online ratings and of a longer history.
func compareFootball(w io.Writer, paths []string) error {
	if len(paths) != 4 {
		return errors.New("usage: hunch-bench football trueskill.stan MATCHES.csv RATINGS.json HISTORY.csv")
	}
	recent, errRecent := readLeague(paths[1])
	text, errRatings := os.ReadFile(paths[2])
	history, errHistory := readLeague(paths[3])
	var peer trueSkill
	if err := errors.Join(errRecent, errRatings, errHistory); err != nil {
		return err
	} else if err := json.Unmarshal(text, &peer); err != nil {
		return err
	}
	worst, times := 0.0, make([]float64, 5)
	for i := range times {
		ratings, took, err := recent.fit(paths[0], "adf", "rating")
		if err != nil {
			return err
		}
		times[i] = took.Seconds() * 1000
		for team, name := range recent.names {
			worst = max(worst, math.Abs(ratings[team].Mean-peer.Ratings[name].Mu), math.Abs(ratings[team].SD-peer.Ratings[name].Sigma))
		}
	}
	report := fmt.Sprintf("One online pass over %d matches takes %.0f ms, from the model's text to the ratings. They are within %.1e of the peer's.\n\n"+
		"| Held out of %d matches | Method | Seconds | Mean log probability |\n|---|---|--:|--:|\n", len(recent.winner), median(times), worst, len(history.winner))
	for _, split := range []struct {
		name string
		held func(match int) bool
	}{
		{"Every tenth", func(n int) bool { return n%10 == 9 }},
		{"The last twentieth", func(n int) bool { return 20*n >= 19*len(history.winner) }},
	} {
		for _, method := range []string{"adf", "ep"} {
			score, took, err := history.predict(paths[0], method, split.held, peer)
			if err != nil {
				return err
			}
			report += fmt.Sprintf("| %s | %s | %.2f | %.4f |\n", split.name, method, took.Seconds(), score)
		}
	}
	if _, err := fmt.Fprintf(w, "%s\nOn %s.\n", report, hardware()); err != nil || worst < 1e-3 {
		return err
	}
	return errors.New("the online ratings are not the peer's")
}

func readLeague(path string) (*league, error) {
	text, err := data.ReadText(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(text.Text)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) < 5 || !slices.Equal(rows[0][1:5], []string{"home_team", "away_team", "home_score", "away_score"}) {
		return nil, errors.Join(fmt.Errorf("%s is not a table of date, home_team, away_team, home_score and away_score", path), err)
	}
	l, numbers := &league{}, map[string]int{}
	for _, row := range rows[1:] {
		for _, name := range row[1:3] {
			if numbers[name] == 0 {
				l.names = append(l.names, name)
				numbers[name] = len(l.names)
			}
		}
		home, errHome := strconv.Atoi(row[3])
		away, errAway := strconv.Atoi(row[4])
		if err := errors.Join(errHome, errAway); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		l.side, l.winner = append(l.side, []int{numbers[row[1]], numbers[row[2]]}), append(l.winner, []int{2, 0, 1}[1+cmp.Compare(home, away)])
	}
	return l, nil
}

// fit summarises one variable, and times all that the library does for that.
func (l *league) fit(path, method, variable string) ([]hunch.Summary, time.Duration, error) {
	ctx, start := context.Background(), time.Now()
	model, err := hunch.Load(path)
	if err != nil {
		return nil, 0, err
	}
	prepared, err := model.Prepare(ctx, hunch.Data{}, hunch.Options{})
	if err != nil {
		return nil, 0, err
	}
	result, err := prepared.Query(ctx, hunch.Question{
		Data:   hunch.Values(map[string]any{"N": len(l.winner), "teams": len(l.names), "side": l.side, "winner": l.winner}),
		Method: method, Variables: []string{variable},
	})
	if err != nil {
		return nil, 0, err
	} else if !result.Trusted() {
		return nil, 0, fmt.Errorf("%s: %v", method, result.Diagnostics().Problems)
	}
	return result.Summaries(), time.Since(start), nil
}

// predict hides some results, and scores them by the skills at those matches.
func (l *league) predict(path, method string, held func(match int) bool, constants trueSkill) (float64, time.Duration, error) {
	hidden := league{l.names, l.side, slices.Clone(l.winner)}
	for n := range hidden.winner {
		if held(n) {
			hidden.winner[n] = unknownResult
		}
	}
	skills, took, err := hidden.fit(path, method, "skill")
	if err != nil {
		return 0, 0, err
	}
	noise := math.Sqrt2 * constants.Beta
	margin, total, count := special.InvPhi((1+constants.Draws)/2)*noise, 0.0, 0.0
	for n, winner := range l.winner {
		if first, second := skills[2*n], skills[2*n+1]; held(n) {
			lead, sd := first.Mean-second.Mean, math.Hypot(noise, math.Hypot(first.SD, second.SD))
			win, loss := math.Exp(special.LogPhi((lead-margin)/sd)), math.Exp(special.LogPhi((-lead-margin)/sd))
			total, count = total+math.Log([]float64{1 - win - loss, win, loss}[winner]), count+1
		}
	}
	return total / count, took, nil
}
