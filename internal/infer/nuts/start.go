package nuts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/hunch/hunch/internal/view"
)

// A chain starts at a point drawn uniformly from ±startRadius, as in Stan.
const (
	startRadius = 2
	startTries  = 100
	// restartTries is the number of points of which a restart takes the best. By then some other chain has
	// found the posterior, and a hopeless start would only keep them all waiting.
	restartTries = 2 * lanes
)

// box is where starts are drawn: within ±startRadius of a centre, in units of a scale.
type box struct{ centre, scale []float64 }

// scatter puts a random start in a lane of the evaluator. A nil box is Stan's, about zero.
func (g *group) scatter(lane int, within *box, random *generator) {
	for i := range g.dimension {
		x := startRadius * (2*random.uniform() - 1)
		if within != nil {
			x = within.centre[i] + x*within.scale[i]
		}
		g.position[i*lanes+lane] = x
	}
}

// usable reports whether a lane's log density and gradient are finite.
func (g *group) usable(lane int) bool {
	return finite(g.logDensity[lane]) && finite(squaredNorm(g.gradient, lane))
}

// startAt starts a chain at the point that a lane has just evaluated. The first metric makes a unit step
// move every steep coordinate about equally far.
func (g *group) startAt(c *chain, lane, starts int) {
	view.TakeLane(c.position, g.position, lane)
	c.metric = &metric{scale: make([]float64, g.dimension)}
	for i := range c.metric.scale {
		c.metric.scale[i] = 1 / math.Sqrt(max(math.Abs(g.gradient[i*lanes+lane]), 1))
	}
	c.step, c.force = firstStep, 0
	c.course = course{own: c.metric, level: g.logDensity[lane], mass: math.Inf(-1), starts: starts}
}

// start finds every chain's first point, or explains why it cannot.
func (g *group) start(ctx context.Context, density view.Density, given bool) error {
	wanted := g.all()
	for try := range startTries {
		for lane := range g.chains {
			if c := &g.chains[lane]; given && try == 0 {
				view.SetLane(g.position, lane, c.position)
			} else {
				g.scatter(lane, nil, &c.random)
			}
		}
		if err := g.evaluate(ctx, wanted); err != nil {
			return err
		}
		for lane := range g.chains {
			if wanted.Has(lane) && g.usable(lane) {
				g.startAt(&g.chains[lane], lane, 1)
				wanted &^= 1 << lane
			}
		}
		if wanted == 0 {
			return g.anchor(ctx)
		}
	}
	point := make([]float64, g.dimension)
	view.TakeLane(point, g.position, bits.TrailingZeros8(uint8(wanted)))
	cause := cmp.Or(density.Explain(ctx, point), errors.New("the log density or its gradient overflows"))
	return &StartError{cause, "; declare each parameter with the bounds that the model needs"}
}

// StartError says that no chain could start.
type StartError struct {
	Cause  error
	Advice string // for a notation that has declarations
}

func (e *StartError) Unwrap() error { return e.Cause }

func (e *StartError) Error() string {
	return fmt.Sprintf("%v\n  no starting point was found in %d tries, each uniform on ±%d in the unconstrained space%s", e.Cause, startTries, startRadius, e.Advice)
}

// restart moves a chain to the best of some new starts from its own stream, if that one's log density
// is above floor.
func (g *group) restart(ctx context.Context, c *chain, within *box, floor float64) error {
	starts := c.course.starts + 1
	for range restartTries / lanes {
		for lane := range lanes {
			g.scatter(lane, within, &c.random)
		}
		if err := g.evaluate(ctx, view.AllLanes); err != nil {
			return err
		}
		for lane, logDensity := range g.logDensity {
			if logDensity > floor && g.usable(lane) {
				g.startAt(c, lane, starts)
				floor = logDensity
			}
		}
	}
	return nil
}
