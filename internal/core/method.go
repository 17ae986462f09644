package core

import "strings"

// Method is a way to answer a query.
type Method uint8

// The methods.
const (
	Auto Method = iota
	Forward
	Enumerate
	Rejection
	Importance
	SMC
	ParticleMCMC
	MCMC
	NUTS
	Annealing
	Laplace
	Pathfinder
	ADVI
	FullRank // ADVI with a full covariance
	MAP      // the posterior mode
	MLE      // the greatest likelihood
	Optimize // variational inference with a guide
	// No equality on a continuous value is solved for the rest.
	Lazy
	Branches  // each solved by itself, and weighed by its evidence
	Conjugate // independent draws from a closed form
	EP        // expectation propagation
	ADF       // its first pass: assumed density filtering
	VMP       // variational message passing
	// The rest work on the factor view.
	Elimination
	JunctionTree
	BeliefPropagation
	Gibbs
	Structured
)

func (m Method) String() string {
	return [...]string{"auto", "forward", "enumerate", "rejection", "importance", "smc", "pmcmc", "mcmc", "nuts", "ais",
		"laplace", "pathfinder", "advi", "fullrank", "map", "mle", "optimize",
		"lazy", "branches", "conjugate", "ep", "adf", "vmp", "elimination", "junction-tree", "bp", "gibbs", "structured"}[m]
}

// NamedMethods are those that a query may name. Only the planner chooses the others.
func NamedMethods() (methods []Method) {
	for m := Auto; m <= Structured; m++ {
		if m != Branches && m != Conjugate {
			methods = append(methods, m)
		}
	}
	return methods
}

// FindMethod finds one of some methods by its name, in any case.
func FindMethod(among []Method, name string) (Method, bool) {
	for _, m := range among {
		if strings.EqualFold(name, m.String()) {
			return m, true
		}
	}
	return Auto, false
}

// MethodNames returns the name of each method.
func MethodNames(methods []Method) (names []string) {
	for _, m := range methods {
		names = append(names, m.String())
	}
	return names
}

// FitsNormal reports whether a method fits normal distributions to a density.
func (m Method) FitsNormal() bool { return m >= Laplace && m <= FullRank }

// FindsMode reports whether a method gives one highest point, and no draws.
func (m Method) FindsMode() bool { return m == MAP || m == MLE }

// Climbs reports whether a method works by climbing a density.
func (m Method) Climbs() bool { return m.FitsNormal() || m.FindsMode() }

// OnForm reports whether a method works on a model's factor graph, whose variables may be continuous.
func (m Method) OnForm() bool { return m == EP || m == ADF || m == VMP || m == Gibbs }

// OnFactors reports whether a method works on the factor view. Gibbs does both.
func (m Method) OnFactors() bool { return m >= Elimination }

// Omission says which terms are left out of a log density.
type Omission uint8

// Each omission includes those before it.
const (
	OmitNothing Omission = iota
	OmitJacobians
	OmitPriors
)

// Omits says what a method leaves out. Only those that find a highest point leave out anything.
func (m Method) Omits() Omission {
	switch m {
	case MAP:
		return OmitJacobians
	case MLE:
		return OmitPriors
	}
	return OmitNothing
}
