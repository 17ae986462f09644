package core

// Order is the order in which enumeration explores.
type Order uint8

// The orders.
const (
	DepthFirst Order = iota
	DepthFirstBackwards
	BreadthFirst
	LikeliestFirst
)

// Kernel is the transition of a Markov chain over traces.
type Kernel struct {
	// Leapfrogs, unless it is 0, asks for Hamiltonian moves on the continuous choices.
	Leapfrogs int
	StepSize  float64
	// OwnUnits says that the step size is in the units of the choices, and not of their unconstrained coordinates.
	OwnUnits bool
	// ContinuousOnly leaves out the moves on the other choices.
	ContinuousOnly bool
}

// Query says how to answer a question. A count that is 0 has its default.
type Query struct {
	Method Method
	Seed   uint64
	// Seeded is false to ask for an answer only if it takes no random numbers.
	Seeded bool
	// Tentative lets an enumeration decline if it is not quick.
	Tentative bool
	// MayBeEmpty lets an impossible condition give a distribution with no values.
	MayBeEmpty bool

	Order         Order
	MaxExecutions int
	Tolerance     float64 // of lazy bounds

	Samples, Burn, Lag int // Lag is how many steps are left out between samples
	Kernel             Kernel
	OnlyMAP            bool
	MaxScore           float64 // bounds the sum of the factors, for rejection and lazy bounds

	Particles    int
	Rejuvenation int // steps of the Kernel after each resampling
	Steps        int // sweeps of particle MCMC, or temperatures of annealing

	Guides     Guides
	Training   *Training // nil for the automatic schedule
	KeepTraces bool      // of a particle filter
}
