package builtin

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
)

// Interval is a support whose ends are known, and may be infinite. Its coordinate is that of Family.Constrain.
type Interval struct{ Lo, Hi float64 }

// At returns the point that a coordinate stands for, and the log Jacobian there.
func (s Interval) At(u float64) (x, logJacobian float64) {
	switch noLo, noHi := math.IsInf(s.Lo, -1), math.IsInf(s.Hi, 1); {
	case noLo && noHi:
		return u, 0
	case noHi:
		return s.Lo + math.Exp(u), u
	case noLo:
		return s.Hi - math.Exp(u), u
	}
	width := s.Hi - s.Lo
	return min(s.Lo+width*expr.Eval(expr.OpInvLogit, u, 0, 0), s.Hi), math.Log(width) + u - 2*expr.Eval(expr.OpLog1pExp, u, 0, 0)
}

// Coordinate is the inverse of At.
func (s Interval) Coordinate(x float64) float64 {
	switch noLo, noHi := math.IsInf(s.Lo, -1), math.IsInf(s.Hi, 1); {
	case noLo && noHi:
		return x
	case noHi:
		return math.Log(x - s.Lo)
	case noLo:
		return math.Log(s.Hi - x)
	}
	return math.Log(x-s.Lo) - math.Log(s.Hi-x)
}
