package variational

import (
	"fmt"
	"math"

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
			t.settings.StepSize /= 2
		}
		last, lastError = mean, standardError
	}
	return nil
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
			if math.Abs(s.location-b.start) > 0.4*roundSteps*t.settings.StepSize*b.stride {
				b.stride, travelling = 4*b.stride, true
			} else if b.stride > 4*s.scale {
				b.stride, travelling = b.stride/4, true
			} else {
				b.stride = s.scale
			}
			b.start = s.location
		}
		l.optimiser = nil // whose memory of large early gradients would slow it
	}
	return travelling
}
