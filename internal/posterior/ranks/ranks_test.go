package ranks

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
)

// tallyOf ranks some normal truths in a standard normal posterior.
func tallyOf(n int, mean, sd float64, random *rand.Rand) Tally {
	tally := make(Tally, 100)
	for range n {
		tally[min(int(50*math.Erfc(-(mean+sd*random.NormFloat64())/math.Sqrt2)), 99)]++
	}
	return tally
}

func TestFalseAlarmsStayWithinTheirRate(t *testing.T) {
	const calibrations, quantities, rate = 2000, 5, 0.05
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{3, 200} {
		alarms := 0.0
		for range calibrations {
			c := Calibration{FalseAlarm: rate}
			for range quantities {
				c.Quantities = append(c.Quantities, Quantity{Ranks: tallyOf(n, 0, 1, random)})
			}
			c.Judge()
			for _, q := range c.Quantities {
				if q.Fault != "" {
					alarms++
					break
				}
			}
		}
		if want := calibrations * rate; alarms > want+3*math.Sqrt(want) || n > 100 && alarms < want/4 {
			t.Errorf("with %d simulations, %v of %d calibrations failed", n, alarms, calibrations)
		}
	}
}

func TestEachFaultHasItsShape(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	lumpy := make(Tally, 100)
	for rank := range lumpy {
		lumpy[rank] = []int{1, 5, 0, 3, 2, 2, 3, 0, 5, 1}[rank/10]
	}
	for want, tally := range map[Shape]Tally{
		TooLow: tallyOf(200, 0.5, 1, random), TooHigh: tallyOf(200, -3, 1, random),
		TooNarrow: tallyOf(200, 0, 1.5, random), TooWide: tallyOf(200, 0, 0.6, random), Uneven: lumpy,
	} {
		if p, shape := tally.Test(); p > 1e-3 || shape != want {
			t.Errorf("%s: p is %g, and the shape is %s", want, p, shape)
		}
	}
}

func TestTiesAreBrokenEvenly(t *testing.T) {
	random, met := rand.New(rand.NewPCG(3, 3)), make([]int, 6)
	for range 3000 {
		met[Of(1, []int{0, 1, 2, 1, 2}, cmp.Compare, random)]++
	}
	if min(met[1], met[2], met[3]) < 900 || met[1]+met[2]+met[3] != 3000 {
		t.Errorf("the ranks are %v", met)
	}
}
