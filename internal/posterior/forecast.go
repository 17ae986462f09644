package posterior

import (
	"math"
	"slices"
)

// intervalTail is the probability on each side of a Forecast's interval.
const intervalTail = 0.05

// Forecast summarises one quantity's draws as they come, and keeps only those in the tails.
type Forecast struct {
	count         int
	mean, squares float64
	low, high     []float64 // heaps of the least draws, and of the negatives of the greatest
	Tallies       []int32   // how often each whole number from 0 was drawn, if the draws are categories
}

// ForecastBytes is the memory that a Forecast of so many draws needs.
func ForecastBytes(draws int) int { return 16*tailLength(draws) + 96 }

func tailLength(draws int) int { return int(intervalTail*float64(draws-1)) + 2 }

// NewForecasts returns several, each for so many draws.
func NewForecasts(count, draws int) []Forecast {
	all, length := make([]Forecast, count), tailLength(draws)
	room := make([]float64, 2*count*length)
	for i := range all {
		all[i].low, all[i].high, room = room[:0:length], room[length:length:2*length], room[2*length:]
	}
	return all
}

// Add takes some draws. If they are categories, they are whole numbers, and not negative.
func (f *Forecast) Add(draws []float64, categories bool) {
	for _, x := range draws {
		f.count++
		step := x - f.mean
		f.mean += step / float64(f.count)
		f.squares += step * (x - f.mean)
		if len(f.low) < cap(f.low) {
			f.low, f.high = append(f.low, x), append(f.high, -x)
			if len(f.low) == cap(f.low) {
				descend(f.low)
				descend(f.high)
			}
		} else {
			offer(f.low, x)
			offer(f.high, -x)
		}
		if categories {
			f.Tallies = append(f.Tallies, make([]int32, max(int(x)+1-len(f.Tallies), 0))...)
			f.Tallies[int(x)]++
		}
	}
}

// descend sorts from the greatest down, which makes a heap.
func descend(values []float64) {
	slices.Sort(values)
	slices.Reverse(values)
}

// offer puts x in place of a heap's greatest, if it is less.
func offer(heap []float64, x float64) {
	if !(x < heap[0]) {
		return
	}
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= x {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = x
}

// Figures returns the moments and the exact quantiles. No draw may be added afterwards.
func (f *Forecast) Figures() (mean, sd, q5, q95 float64) {
	quantile := func(tail []float64) float64 {
		slices.Sort(tail)
		return ranking{values: tail}.at(intervalTail * float64(f.count-1))
	}
	return f.mean, math.Sqrt(f.squares / float64(f.count-1)), quantile(f.low), 0 - quantile(f.high)
}

// Prediction describes the outcomes of some new rows.
type Prediction struct {
	Model    string
	Draws    int
	Outcomes []Predicted
	Notes    []string
}

// Predicted is one outcome.
type Predicted struct {
	Name       string
	Dims       []int    // the first runs over the rows
	File       string   // of the table that has the rows, if one does
	Lines      []int32  // of each row in it
	Categories []string // nil unless the values are those
	Elements   []PredictedElement
}

// PredictedElement summarises the draws of one number.
type PredictedElement struct {
	Name              string
	Mean, SD, Q5, Q95 float64
	Probabilities     []float64 // of the outcome's Categories
}
