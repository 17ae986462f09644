package variational

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The automatic schedule goes in rounds, and halves its step size after each one that has gained nothing.
const (
	firstStepSize, lastStepSize = 0.2, 0.002
	roundSteps, maxRounds       = 150, 200
	automaticWork               = 100_000_000
)

func (t *Trainer) settleDown() error {
	last, lastError, before := math.Inf(-1), 0.0, t.x.Work()
	t.settings.StepSize = firstStepSize
	for rounds := 0; t.settings.StepSize > lastStepSize; rounds++ {
		if rounds == maxRounds || t.x.Work()-before > automaticWork {
			t.Fault = fmt.Sprintf("the objective had not settled after %d steps", len(t.History))
			return nil
		}
		for range roundSteps {
			if err := t.step(); err != nil {
				return err
			}
		}
		mean, deviation := stat.MeanStdDev(t.History[len(t.History)-roundSteps:], nil)
		standardError := deviation / math.Sqrt(roundSteps)
		if travelling := t.endRound(); !travelling && mean-last < 2*math.Hypot(standardError, lastError)+1e-3 {
			if revived, err := t.revive(mean + 3*deviation*math.Sqrt(float64(t.Runs))); err != nil {
				return err
			} else if !revived {
				t.settings.StepSize /= 2
			}
		}
		last, lastError = mean, standardError
	}
	return nil
}

// rarity is a value that a guide seldom gives.
type rarity struct {
	of    *learner
	place int
}

const rareChance, mostTried = 0.01, roundSteps * 2

// revive tries some of the rare values, which early noise may have shut out, and which no gradient then comes to. By how much a
// run with one does better than usual, its log chance is too low.
func (t *Trainer) revive(usual float64) (revived bool, _ error) {
	var rare []rarity
	for _, p := range t.trainables.All {
		if l := t.learners[p]; l != nil {
			for _, place := range l.rare {
				rare = append(rare, rarity{l, place})
			}
		}
	}
	t.r.Shuffle(len(rare), func(i, k int) { rare[i], rare[k] = rare[k], rare[i] })
	defer func() { t.forced = rarity{} }()
	for _, value := range rare[:min(len(rare), mostTried)] {
		t.forced = value
		if err := t.run(); errors.Is(err, errNotFinite) {
			continue
		} else if err != nil {
			return false, err
		}
		if excess, logits := t.objective()-usual, value.of.Values; t.forced.of == nil && excess > 1 {
			logits[value.place], revived = min(logits[value.place]+excess, slices.Max(logits)), true
			value.of.Changed()
		}
	}
	return revived, nil
}

// move takes the optimiser's step. On the automatic schedule, each location moves in strides of its own.
func (t *Trainer) move(l *learner) {
	if !t.Automatic || l.bells == nil {
		l.optimiser.Step(l.Values, l.gradient)
		return
	}
	for i := range l.bells {
		l.Values[l.bells[i].first] /= l.bells[i].stride
	}
	l.optimiser.Step(l.Values, l.gradient)
	for i := range l.bells {
		l.Values[l.bells[i].first] *= l.bells[i].stride
	}
}

// endRound lengthens the stride of each location that has kept going one way, and brings the others' towards their
// scales, so that the model's units do not matter. It reports whether some stride was far from right.
func (t *Trainer) endRound() (travelling bool) {
	for _, l := range t.learners {
		for i := range l.bells {
			b := &l.bells[i]
			s := b.shape()
			switch {
			case math.Abs(s.location-b.start) > 0.4*roundSteps*t.settings.StepSize*b.stride:
				b.stride, travelling = 4*b.stride, true
			case b.stride > 4*s.scale:
				b.stride, travelling = b.stride/4, true
			default:
				b.stride = s.scale
			}
			b.start = s.location
		}
		l.optimiser = nil // whose memory of large early gradients would slow it
	}
	return travelling
}
