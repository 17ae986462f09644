package nuts

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// Negligible is how far the log mass of a chain's mode must trail the best for it to be restarted.
	Negligible = 20
	// youth is the age up to which a chain is expected to be still on its way.
	youth = 15
	// The limits of a scale keep the draws of an improper posterior, and their squares, finite.
	leastScale, mostScale = 1e-50, 1e50
)

// course is what warm-up knows of one chain: where it has been, and how it compares with the others.
type course struct {
	history
	position, gradient moments
	own                *metric // diagonal, from this chain's history alone

	level, climb float64 // the mean log density, and its rise in the last window
	mass, gain   float64 // the log of the mass around the chain, and its rise
	trailing     bool    // its mass is negligible beside the best chain's
	stalls       int     // windows in a row in which it trailed and hardly gained
	starts       int
}

// noise is the standard deviation of the log density of a Gaussian.
func noise(dimension int) float64 { return math.Sqrt(float64(dimension) / 2) }

// reach bounds a scale, in units of the spread that some draws have shown. In equilibrium the Fisher
// scale is never above that spread (the Cramér–Rao bound), unless walls or a flat density hide the
// width from the gradient. A few draws may not have crossed the posterior yet.
func reach(draws int) float64 { return 1 + 1600/float64(draws*draws) }

// fisherScale minimises the Fisher divergence from a standard normal, and is exact for a Gaussian. It is the old scale
// if the draws tell nothing.
func fisherScale(variance, gradientVariance float64, draws int, old float64) float64 {
	if scale := min(math.Sqrt(math.Sqrt(variance/gradientVariance)), reach(draws)*math.Sqrt(variance)); scale > 0 {
		return min(max(scale, leastScale), mostScale)
	}
	return old
}

// review brings the course up to date at the end of a window.
func (c *course) review() {
	dimension := len(c.own.scale)
	c.forget(1 + 2*noise(dimension))
	c.position, c.gradient = measure(c.visits)
	level := 0.0
	for _, v := range c.visits {
		level += v.logDensity / float64(len(c.visits))
	}
	own, mass := &metric{scale: slices.Clone(c.own.scale)}, level
	for i, variance := range c.position.variance {
		own.scale[i] = fisherScale(variance, c.gradient.variance[i], c.span(), own.scale[i])
		// Half the log determinant of the covariance. The gradients show a width before the draws have
		// crossed it, but are not believed beyond what the draws have shown.
		steepness := c.gradient.variance[i] + c.gradient.mean[i]*c.gradient.mean[i]
		mass += math.Log(max(min(variance, 1/steepness), leastScale*leastScale)) / 2
	}
	c.own, c.level, c.climb, c.mass, c.gain = own, level, level-c.level, mass, mass-c.mass
}

// compare marks the chains that trail, and returns all of them from the greatest mass to the least.
func compare(chains []*chain) []*chain {
	ranked := slices.Clone(chains)
	slices.SortStableFunc(ranked, func(a, b *chain) int { return cmp.Compare(b.course.mass, a.course.mass) })
	changes := make([]float64, len(chains))
	for i, c := range chains {
		changes[i] = math.Abs(c.course.gain)
	}
	// The estimates are noisy, by about as much as they change from one window to the next.
	slices.Sort(changes)
	margin := Negligible + 2*max(changes[(len(changes)-1)/2], noise(len(chains[0].position)))
	for _, c := range chains {
		gap := ranked[0].course.mass - c.course.mass
		c.course.trailing = slices.ContainsFunc(ranked, func(other *chain) bool { return c.course.trails(&other.course, margin) })
		if c.course.trailing && c.course.gain < gap/4 {
			c.course.stalls++
		} else {
			c.course.stalls = 0
		}
	}
	return ranked
}

// trails reports whether the mass around this chain is negligible beside that around another. Where the
// coordinates are correlated, the errors in their widths add up rather than cancel, so it takes far more
// to tell apart two chains at the same log density.
func (c *course) trails(other *course, margin float64) bool {
	dimension := len(c.own.scale)
	if other.level-c.level < 5+2*noise(dimension) {
		margin += 4 * float64(dimension) / math.Sqrt(float64(min(c.span(), other.span())))
	}
	return other.mass-c.mass > margin
}

// arrived reports whether the chain is among the leaders, and past its first climb.
func (c *course) arrived() bool {
	return !c.trailing && (c.age >= youth || c.climb < 5+3*noise(len(c.own.scale)))
}

// restartFloor reports whether the chain may be restarted, and the log density that a new start must beat.
// Only a trailing chain may be. If neither metric gets it out, any start will do; each is given longer
// than the last, in case the way to the posterior is merely slow. If it is still gaining after its youth,
// it loses nothing by a start that is higher than it has got.
func (c *course) restartFloor() (floor float64, ok bool) {
	if c.stalls >= 2 && float64(c.age) >= youth*math.Pow(1.2, float64(c.starts-1)) {
		return math.Inf(-1), true
	}
	return c.latest().logDensity, c.trailing && (c.age >= youth*3/2 || c.starts > 1 && c.age >= youth)
}

// refuge returns the box for restarts. It is nil, so that they search for better modes, until there have
// been twice as many starts as chains and two chains have found the posterior on their own. After that
// more searching is a lottery that can outlast warm-up, and the box is drawn widely around the leader.
func refuge(ranked []*chain) *box {
	starts, found := 0, 0
	for _, c := range ranked {
		starts += c.course.starts
		if !c.course.trailing && c.course.span() >= youth {
			found++
		}
	}
	if starts < 2*max(len(ranked), lanes) || found < 2 {
		return nil
	}
	leader := &ranked[0].course
	scale := slices.Clone(leader.own.scale)
	floats.Scale(3, scale)
	return &box{leader.position.mean, scale}
}

// chooseMetric gives a chain its metric for the next window. On its way to the posterior its own usually
// suits it better; when it stalls it tries the other.
func (c *chain) chooseMetric(pooled *metric, wasPooled bool) {
	stalled := c.course.stalls > 0
	if pooled != nil && (c.course.arrived() || wasPooled != stalled) {
		c.metric = pooled
	} else {
		c.metric = c.course.own
	}
}

// mixed reports whether, in every coordinate, the chains' means differ by less than their draws do.
// Among very many coordinates, whose histories are kept short, some differ by more through chance alone.
func mixed(chains []*chain) bool {
	n, visits := float64(len(chains)), 0
	for _, c := range chains {
		visits += len(c.course.visits)
	}
	limit := max(0.4, (math.Log(float64(len(chains[0].position)))+2)*n/float64(visits))
	for i, first := range chains[0].course.position.mean {
		var sum, squares, within float64
		for _, c := range chains {
			x := c.course.position.mean[i] - first
			sum, squares, within = sum+x, squares+x*x, within+c.course.position.variance[i]/n
		}
		if squares-sum*sum/n > limit*within*(n-1) {
			return false
		}
	}
	return true
}
