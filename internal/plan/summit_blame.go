package plan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hunch/hunch/internal/posterior"
)

// The problems of a summit, each with a place for the names of the values that have it.
const (
	notLevel = "The density still rises with %s at the highest point that was found, so that may not be a mode. It may have " +
		"none, as when a hierarchical scale can shrink to 0, or it may have a corner or an edge. Sample the posterior instead."
	flatLikelihood = "The likelihood is flat in some direction, so the data do not determine %s. A parameter may be in " +
		"the priors alone, or be redundant, or be greatest at infinity. Keep the priors, with the method map."
	idleParameter = "The density does not depend on %s, so the values are arbitrary. Give each parameter a prior."
	risesForEver  = "The density goes on rising on the way to infinity in %s, so it has no highest point. " +
		"Data that a regression separates perfectly do this. Give the parameters proper priors, and keep them."
	flatRidge = "The density has no single highest point: it is as high along a ridge, on which %s can change, and this is one " +
		"arbitrary point of that. Give the parameters proper priors, or remove or fix those that are redundant."
)

// change is a value at the summit, and at another point.
type change struct {
	name        string
	here, there float64
}

// blame words the problem, if there is one. A rival that changes no value is none: far-apart coordinates give one value at the
// bound of a parameter, which is a true mode.
func (s *summit) blame(changesAt func(point []float64) []change) {
	if s.interrupted {
		return
	}
	named := func(point []float64, least float64) string {
		var names []string
		for _, c := range changesAt(point) {
			if math.Abs(c.there-c.here) > least*(1+min(math.Abs(c.here), math.MaxFloat64)) {
				names = append(names, c.name)
			}
		}
		if names == nil {
			return ""
		}
		return posterior.Names(names)
	}
	for _, r := range s.rivals {
		if names := named(r.point, 1e-3); names != "" {
			s.problem = fmt.Sprintf(r.problem, names)
			return
		}
	}
	if s.flaw != nil {
		s.problem = fmt.Sprintf(s.flaw.problem, cmp.Or(named(s.flaw.point, 0), "some parameters"))
	}
}
