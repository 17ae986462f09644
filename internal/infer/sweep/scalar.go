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

type messageKind uint8

// The kinds of message, in which t is a multiple of x^inner.
const (
	logOf      messageKind = iota // log t
	logRestOf                     // log(1 − x)
	multipleOf                    // t
	densityOf                     // a density with t as an argument
	scaleOf                       // a bell with t as its standard deviation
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

func (s *scalar) add(m message, power float64) {
	if power != 0 && !slices.Contains(s.powers, power) {
		s.powers = append(s.powers, power)
	}
	m.which = int32(slices.Index(s.powers, power))
	s.messages = append(s.messages, m)
}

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
		s.add(message{kind: scaleOf, pool: pool, inner: power}, -2*power)
	default:
		return false
	}
	return true
}

func (s *scalar) findFamily() expo.Family {
	switch {
	case s.Kind == form.Count || len(s.scores)+len(s.rest.heaps)+len(s.rest.bells) > 0:
	case len(s.messages) == 0 && len(s.affine) > 0:
		return expo.Gaussian{}
	case len(s.affine) > 0:
	case len(s.powers) == 1 && !s.logRest:
		return expo.Gamma{}
	case len(s.powers) == 0 && s.Lo >= 0 && s.Hi <= 1:
		return expo.Beta{}
	}
	return nil
}

// line is a conditional log density, without the pools that have to be weighed anew at each point.
type line struct {
	from            float64 // the value about which the Gaussian part and the scores are written
	pull, stiffness float64
	log, logRest    float64
	multiples       []float64
	scores          []scoreLine
}

type scoreLine struct {
	term         form.Term
	weight       float64
	args, slopes [4]float64
}

// gather fills the workspace's line. It leaves the variable at another value.
func (s *scalar) gather(c *chain) *line {
	l := &c.line
	l.from, l.pull, l.stiffness, l.log, l.logRest = c.point[s.First], 0, 0, 0, 0
	l.multiples, l.scores = l.multiples[:0], l.scores[:0]
	for range s.powers {
		l.multiples = append(l.multiples, 0)
	}
	for _, a := range s.affine {
		if !c.ringing(a.pool) {
			continue
		}
		b := &c.bells[a.pool]
		m, precision := c.residuals(a.pool), c.precision(b.spread).matrix
		for _, j := range a.slopes {
			times := c.slope(j)
			l.pull += times * b.pullOf(m, precision, j.slot)
			for _, k := range a.slopes {
				sum, entry := b.pair(j.slot, k.slot)
				l.stiffness += times * c.slope(k) * m.sums[sum] * precision[entry]
			}
		}
	}
	for _, score := range s.scores {
		if next := (scoreLine{term: c.heaps[score.pool].term, weight: c.weight(score.pool)}); next.weight != 0 {
			for k, arg := range c.Args(next.term) {
				next.args[k], next.slopes[k] = c.eval.Number(arg), c.eval.Number(score.slopes[k])
			}
			l.scores = append(l.scores, next)
		}
	}
	if len(s.messages) > 0 {
		c.set(s.variable, 1) // so that each multiple of a power is its coefficient
		for i := range s.messages {
			l.absorb(c, &s.messages[i])
		}
	}
	return l
}

func (l *line) absorb(c *chain, m *message) {
	if m.kind == scaleOf {
		if c.ringing(m.pool) {
			sums := c.residuals(m.pool)
			l.log -= m.inner * sums.weight
			l.multiples[m.which] -= sums.scatter[0] * c.precision(c.bells[m.pool].spread).matrix[0] / 2
		}
		return
	}
	switch weight, t := c.weight(m.pool), m.term; {
	case weight == 0:
	case m.kind == logOf:
		l.log += weight * m.inner
	case m.kind == logRestOf:
		l.logRest += weight
	case m.kind == multipleOf:
		l.multiples[m.which] += weight * c.eval.Number(t)
	default:
		var args [4]float64
		for k, arg := range c.Args(t) {
			args[k] = c.eval.Number(arg)
		}
		sent := c.Law(t).Family.Message(int(m.argument), args)
		if l.log, l.logRest = l.log+weight*sent.Log*m.inner, l.logRest+weight*sent.LogRest; m.which >= 0 {
			l.multiples[m.which] -= weight * sent.Rate * math.Pow(args[m.argument], sent.Power)
		}
	}
}

func (s *scalar) logDensity(c *chain, l *line, x float64) float64 {
	if !(x > s.Lo && x < s.Hi) {
		return math.Inf(-1)
	}
	shift := x - l.from
	total := shift * (l.pull - l.stiffness*shift/2)
	if len(s.messages) > 0 {
		total += l.log*math.Log(x) + expr.Eval(expr.OpWeigh, l.logRest, math.Log1p(-x), 0)
	}
	for i, power := range s.powers {
		total += expr.Eval(expr.OpWeigh, l.multiples[i], math.Pow(x, power), 0)
	}
	c.work += int64(1 + len(l.scores))
	for i := range l.scores {
		at, by := &l.scores[i].args, &l.scores[i].slopes
		total += l.scores[i].weight * c.ScoreAt(l.scores[i].term, [4]float64{at[0] + shift*by[0], at[1] + shift*by[1], at[2] + shift*by[2], at[3] + shift*by[3]})
	}
	if len(s.rest.heaps)+len(s.rest.bells) > 0 {
		c.set(s.variable, x)
		total += c.density(&s.rest)
	}
	return possible(total)
}

// draw tries a few times for a draw inside the bounds. The chance of that does not depend on the present value, so
// another kind of step may stand in if it fails.
func (s *scalar) draw(c *chain, l *line) (x float64, ok bool) {
	const tries = 4
	natural, drawn := []float64{0, 0}, []float64{0}
	for try := 0; try < tries && s.family != nil; try++ {
		switch family := s.family.(type) {
		case expo.Gaussian:
			natural[0], natural[1] = l.pull, -l.stiffness/2
			ok = family.Draw(c.r, natural, drawn)
			x = l.from + drawn[0]
		case expo.Gamma:
			natural[0], natural[1] = (l.log+1)/s.powers[0]-1, l.multiples[0]
			ok = family.Draw(c.r, natural, drawn)
			if x = drawn[0]; s.powers[0] != 1 {
				x = math.Pow(x, 1/s.powers[0])
			}
		case expo.Beta:
			natural[0], natural[1] = l.log, l.logRest
			ok = family.Draw(c.r, natural, drawn)
			x = drawn[0]
		}
		if ok && x > s.Lo && x < s.Hi {
			return x, true
		}
	}
	return 0, false
}

func (s *scalar) update(c *chain) {
	if s.Kind == form.Count {
		c.set(s.variable, math.Floor(c.slice(s.First, c.point[s.First]+c.r.Float64(), func(u float64) float64 {
			if u < 0 || u >= s.Hi+1 {
				return math.Inf(-1)
			}
			c.set(s.variable, math.Floor(u))
			return c.density(&s.rest)
		})))
		return
	}
	l := s.gather(c)
	x, drawn := s.draw(c, l)
	if !drawn {
		link := linkOf(s.Lo, s.Hi)
		from := link.Inverse(l.from)
		x = l.from
		if to := c.slice(s.First, from, func(u float64) float64 { return s.logDensity(c, l, link.At(u)) + link.LogSlope(u) }); to != from {
			x = link.At(to)
		}
	}
	c.set(s.variable, x)
}

// zeros reuses some memory.
func zeros(old []float64, size int) []float64 {
	old = slices.Grow(old[:0], size)[:size]
	clear(old)
	return old
}
