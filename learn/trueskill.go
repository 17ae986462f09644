package learn

import (
	"fmt"
	"math"

	"github.com/hunch/hunch/element"
)

// Match is a game between two players, who are counted from 0.
type Match struct{ First, Second int }

// Outcome is how a [Match] ends for its first player.
type Outcome int

// The outcomes.
const (
	Loss Outcome = iota
	Draw
	Win
)

// Ratings holds the parameters of [TrueSkill].
type Ratings struct {
	Skills element.Element[[]float64]
	Margin element.Element[float64] // the least lead that wins
}

// TrueSkill's usual scale.
const (
	meanSkill     = 25.0
	skillSD       = meanSkill / 3
	performanceSD = skillSD / 2
)

// TrueSkill rates players by their matches (Herbrich, Minka and Graepel, 2006). Each performs at a skill plus noise, and a
// lead within the margin is a draw. The skills do not change with time.
func TrueSkill(players int) Model[Ratings, Match, Outcome] {
	return Model[Ratings, Match, Outcome]{
		Name: fmt.Sprintf("TrueSkill(%d)", players), invalid: sized("TrueSkill", "players", players, 2),
		Prior: func([]Match, []Outcome) Ratings {
			skill := func(element.Element[int]) element.Element[float64] { return element.Normal(meanSkill, skillSD) }
			return Ratings{element.Repeat(players, skill), element.Exponential(1 / performanceSD)}
		},
		Generate: play,
		CheckInput: func(m Match) error {
			if min(m.First, m.Second) < 0 || max(m.First, m.Second) >= players || m.First == m.Second {
				return fmt.Errorf("a match needs two players from 0 to %d, and has %d and %d", players-1, m.First, m.Second)
			}
			return nil
		},
		CheckOutput: func(_ Match, outcome Outcome) error {
			if outcome < Loss || outcome > Win {
				return fmt.Errorf("the outcome %d is not Loss, Draw or Win", outcome)
			}
			return nil
		},
	}
}

func play(w Ratings, match element.Element[Match]) element.Element[Outcome] {
	first := element.At(w.Skills, element.Apply(match, func(m Match) int { return m.First }))
	second := element.At(w.Skills, element.Apply(match, func(m Match) int { return m.Second }))
	const noise = math.Sqrt2 * performanceSD // of the difference between two performances
	lead := element.Mul(element.Sub(first, second), 1/noise)
	return element.OrderedProbit[Outcome](lead, element.Mul(w.Margin, -1/noise), element.Mul(w.Margin, 1/noise))
}
