package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/families/expo"
	"github.com/hunch/hunch/internal/form"
)

// scalar updates one number. It adds up the messages from the pools that have one, and draws from their sum if that is
// all there is and is of a known family. Otherwise it takes a slice step.
type scalar struct {
	*variable
	affine   []affine
	messages []message
	powers   []float64 // of the variable, that those have
	scales   []scale
	logRest  bool
	scores   []straight
	rest     touching
	family   expo.Family // of the conditional distribution, apart from the bounds, or nil. A Gamma is of a power of the variable
}

// affine is a bell whose atoms are affine in a variable.
type affine struct {
	pool   int32
	slopes []slope
}

type slope struct {
	slot int32
	term form.Term
}

// straight is a heap of a density whose arguments are affine in a variable.
type straight struct {
	pool   int32
	slopes [4]form.Term
}

// message is a pool that is Log·log x + LogRest·log(1 − x) + a multiple of a power of x.
type message struct {
	kind        messageKind
	argument    uint8     // of a density
	pool, which int32     // which of the scalar's powers it has
	term        form.Term // that a multiple or a density is
	inner       float64
}

// scale is some bells with one gate, whose standard deviation is a multiple of x^inner.
type scale struct {
	pools         []int32
	spread, which int32
	gate          form.Term
	inner         float64
}

type messageKind uint8

// The kinds of message, in which t is a multiple of x^inner.
const (
	logOf      messageKind = iota // log t
	logRestOf                     // log(1 − x)
	multipleOf                    // t
	densityOf                     // a density with t as an argument
)

func (p *Plan) newScalar(v *variable, a *algebra) *scalar {
	s := &scalar{variable: v}
	if v.Kind == form.Count {
		s.rest = v.touching
		return s
	}
	a.turnTo(v.Term)
	for _, pool := range v.heaps {
		if h := &p.heaps[pool]; a.reads(h.gate) || !s.takeMessage(a, pool, h.term) && !s.takeScore(a, pool, h.term) {
			s.rest.heaps = append(s.rest.heaps, pool)
		}
	}
	for _, pool := range v.bells {
		if b := &p.bells[pool]; a.reads(b.gate) || !s.takeBell(a, pool, b, p.spreads[b.spread]) {
			s.rest.bells = append(s.rest.bells, pool)
		}
	}
	s.family = s.findFamily()
	return s
}

// place finds a power among the scalar's, or gives −1 for the power 0.
func (s *scalar) place(power float64) int32 {
	if power != 0 && !slices.Contains(s.powers, power) {
		s.powers = append(s.powers, power)
	}
	return int32(slices.Index(s.powers, power))
}

func (s *scalar) add(m message, power float64) {
	m.which = s.place(power)
	s.messages = append(s.messages, m)
}

func (s *scalar) hasMessages() bool { return len(s.messages)+len(s.scales) > 0 }

func (s *scalar) takeMessage(a *algebra, pool int32, t form.Term) bool {
	switch args := a.Args(t); {
	case s.Lo < 0:
		return false
	case s.Hi <= 1 && a.isLogRest(t):
		s.logRest = true
		s.add(message{kind: logRestOf, pool: pool}, 0)
	case a.Op(t) == expr.OpLog && !math.IsNaN(a.about(args[0]).power):
		s.add(message{kind: logOf, pool: pool, inner: a.about(args[0]).power}, 0)
	case !math.IsNaN(a.about(t).power) && a.about(t).power != 0:
		m := message{kind: multipleOf, pool: pool, term: t}
		if a.about(t).power == 1 { // then its slope is the same, and is simpler
			m.term = cmp.Or(a.about(t).slope, t)
		}
		s.add(m, a.about(t).power)
	case a.Law(t).Family != nil && a.Law(t).Measure == families.LogDensity:
		k := slices.IndexFunc(args, a.reads)
		m, inner := a.Law(t).Family.Message(k, [4]float64{0, 1, 1}), a.about(args[k]).power
		beta := m.Class == families.BetaClass && args[k] == s.Term && s.Hi <= 1
		if slices.ContainsFunc(args[k+1:], a.reads) || !beta && (m.Class != families.GammaClass || math.IsNaN(inner) || inner == 0) {
			return false
		}
		s.logRest = s.logRest || beta
		s.add(message{kind: densityOf, pool: pool, term: t, argument: uint8(k), inner: inner}, inner*m.Power)
	default:
		return false
	}
	return true
}

func (s *scalar) takeScore(a *algebra, pool int32, t form.Term) bool {
	if a.Law(t).Family == nil {
		return false
	}
	score := straight{pool: pool}
	for k, arg := range a.Args(t) {
		if score.slopes[k] = a.about(arg).slope; score.slopes[k] == 0 {
			return false
		}
	}
	s.scores = append(s.scores, score)
	return true
}

func (s *scalar) takeBell(a *algebra, pool int32, b *bell, sp spread) bool {
	var slopes []slope
	for j, at := range b.slots {
		if t := a.about(at.atom).slope; t == 0 {
			return false
		} else if t != form.False {
			slopes = append(slopes, slope{int32(j), t})
		}
	}
	switch power := a.about(sp.term).power; {
	case !a.reads(sp.term):
		s.affine = append(s.affine, affine{pool, slopes})
	case slopes == nil && s.Lo >= 0 && !math.IsNaN(power) && power != 0:
		if last := len(s.scales) - 1; last >= 0 && s.scales[last].spread == b.spread && s.scales[last].gate == b.gate {
			s.scales[last].pools = append(s.scales[last].pools, pool)
		} else {
			s.scales = append(s.scales, scale{[]int32{pool}, b.spread, s.place(-2 * power), b.gate, power})
		}
	default:
		return false
	}
	return true
}

func (s *scalar) findFamily() expo.Family {
	switch {
	case s.Kind == form.Count || len(s.scores)+len(s.rest.heaps)+len(s.rest.bells) > 0:
	case !s.hasMessages() && len(s.affine) > 0:
		return expo.Gaussian{}
	case len(s.affine) > 0:
	case len(s.powers) == 1 && !s.logRest:
		return expo.Gamma{}
	case len(s.powers) == 0 && s.Lo >= 0 && s.Hi <= 1:
		return expo.Beta{}
	}
	return nil
}
