package filter

import "math"

// normal is a joint normal distribution: the n means, and then the covariance by rows. It may be singular.
type normal []float64

func newNormal(n int) normal { return make(normal, n+n*n) }

func (g normal) variance(n, i int) float64 { return g[n+i*n+i] }

// affine is y = offset + gain·x + noise, where x is some of a normal's variables.
type affine struct {
	rows, width int
	offset      []float64
	gain        []float64 // by rows
	noise       []float64 // its covariance
}

func (a *affine) row(i int) []float64 { return a.gain[i*a.width:][:a.width] }

// workspace is memory that holds nothing between operations, but for what project leaves for update.
type workspace struct{ numbers []float64 }

func (w *workspace) take(n int) []float64 {
	if len(w.numbers) < n {
		w.numbers = make([]float64, 2*n)
	}
	return w.numbers[:n]
}

// splice writes the normal in which k variables from lo on are replaced by the first rows of a function of the variables
// at some places. It may write in place if it replaces as many as it adds.
func (w *workspace) splice(into, g normal, n int, at []int, a *affine, rows, lo, k int) {
	m := n - k + rows
	scratch := w.take(rows * (n + 1))
	for i := range rows {
		cross := scratch[i*(n+1):][:n+1] // with each old variable, and then the mean
		mean, _ := projectInto(cross[:n], g, n, at, a.row(i))
		cross[n] = mean + a.offset[i]
	}
	if m > 0 && (n == 0 || &into[0] != &g[0]) {
		copyAround(into[:m], g[:n], lo, k, rows)
		for i := range n - k {
			from, to := i, i
			if i >= lo {
				from, to = i+k, i+rows
			}
			copyAround(into[m+to*m:][:m], g[n+from*n:][:n], lo, k, rows)
		}
	}
	for i := range rows {
		cross, own := scratch[i*(n+1):][:n+1], lo+i
		into[own] = cross[n]
		for j := range lo {
			into[m+own*m+j], into[m+j*m+own] = cross[j], cross[j]
		}
		for j := lo + rows; j < m; j++ {
			into[m+own*m+j], into[m+j*m+own] = cross[j-rows+k], cross[j-rows+k]
		}
		for j := range i + 1 {
			sum := 0.0
			for l, gain := range a.row(j) {
				sum += gain * cross[at[l]]
			}
			if i == j && sum < 0 {
				sum = 0
			}
			sum += a.noise[i*a.rows+j]
			into[m+own*m+lo+j], into[m+(lo+j)*m+own] = sum, sum
		}
	}
}

// copyAround copies all but k numbers from lo on, and leaves room for others in their place.
func copyAround(into, from []float64, lo, k, room int) {
	copy(into, from[:lo])
	copy(into[lo+room:], from[lo+k:])
}

// projectInto gives the mean and the variance of h·x, and its covariance with each variable.
func projectInto(cross []float64, g normal, n int, at []int, h []float64) (mean, variance float64) {
	for j := range cross {
		row, sum := g[n+j*n:][:n], 0.0
		for l, gain := range h {
			sum += gain * row[at[l]]
		}
		cross[j] = sum
	}
	for l, gain := range h {
		mean += gain * g[at[l]]
		variance += gain * cross[at[l]]
	}
	if variance < 0 {
		variance = 0
	}
	return mean, variance
}

// project is projectInto, before an update.
func (w *workspace) project(g normal, n int, at []int, h []float64) (mean, variance float64) {
	return projectInto(w.take(3 * n)[:n], g, n, at, h)
}

// update conditions on h·x + noise, which has a total variance and misses its mean by a residual. Joseph's form keeps
// the small variance that a precise reading leaves of a vague prior.
func (w *workspace) update(g normal, n int, at []int, h []float64, noise, total, residual float64) {
	cross, gain, rest := w.numbers[:n], w.numbers[n:][:n], w.numbers[2*n:][:n]
	for i := range cross {
		k, row := cross[i]/total, g[n+i*n:][:n]
		gain[i] = k
		g[i] += k * residual
		for j := range row {
			row[j] -= k * cross[j]
		}
		sum := 0.0
		for l, each := range h {
			sum += each * row[at[l]]
		}
		rest[i] = noise*k - sum
	}
	for i := range cross {
		for j := range i {
			both := g[n+i*n+j] + rest[i]*gain[j]
			g[n+i*n+j], g[n+j*n+i] = both, both
		}
		if g[n+i*n+i] += rest[i] * gain[i]; g[n+i*n+i] < 0 {
			g[n+i*n+i] = 0
		}
	}
}

// marginal returns the distribution of the variables at some places.
func (g normal) marginal(n int, at []int) normal {
	m := len(at)
	part := newNormal(m)
	for i, from := range at {
		part[i] = g[from]
		for j, other := range at {
			part[m+i*m+j] = g[n+from*n+other]
		}
	}
	return part
}

// beside returns the joint distribution of two that are independent.
func (g normal) beside(n int, h normal, m int) normal {
	if n == 0 {
		return h
	} else if m == 0 {
		return g
	}
	size := n + m
	joint := newNormal(size)
	copy(joint, g[:n])
	copy(joint[n:], h[:m])
	for i := range n {
		copy(joint[size+i*size:], g[n+i*n:][:n])
	}
	for i := range m {
		copy(joint[size+(n+i)*size+n:], h[m+i*m:][:m])
	}
	return joint
}

func standardNormal(n int) normal {
	g := newNormal(n)
	for i := range n {
		g[n+i*n+i] = 1
	}
	return g
}

// blend gives g, in place, the moments of a mixture in which h has some share.
func (g normal) blend(n int, h normal, share float64) {
	for i := range n {
		for j := range n {
			k := n + i*n + j
			g[k] += share*(h[k]-g[k]) + share*(1-share)*(h[i]-g[i])*(h[j]-g[j])
		}
	}
	for i := range n {
		g[i] += share * (h[i] - g[i])
	}
}

// root writes the Cholesky factor of the covariance at some places. A variable that the earlier ones fix has a zero column.
func (g normal) root(into []float64, n int, at []int) {
	const negligible = 1e-13
	m := len(at)
	for i := range m {
		for j := range i + 1 {
			sum := g[n+at[i]*n+at[j]]
			for k := range j {
				sum -= into[i*m+k] * into[j*m+k]
			}
			switch pivot := into[j*m+j]; {
			case i == j && sum > negligible*g.variance(n, at[i]):
				into[i*m+i] = math.Sqrt(sum)
			case i != j && pivot > 0:
				into[i*m+j] = sum / pivot
			default:
				into[i*m+j] = 0
			}
		}
	}
}

func logNormal(residual, variance float64) float64 {
	return -0.5 * (residual*residual/variance + math.Log(2*math.Pi*variance))
}
