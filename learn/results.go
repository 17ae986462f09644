package learn

import (
	"math"
	"slices"

	"github.com/hunch/hunch/element"
)

// Verdict says whether to trust a result.
type Verdict struct {
	Method      string   // the inference that gave it
	Interrupted bool     // the context ended, so this is the best that there was time for
	Problems    []string // why it is not to be trusted, and what to try
	Warnings    []string // lesser matters
}

// Trusted reports whether there is a result, and it has no problems.
func (v Verdict) Trusted() bool { return v.Method != "" && len(v.Problems) == 0 }

func verdictOf(a *element.Answer) Verdict {
	return Verdict{a.Method(), a.Interrupted(), a.Problems(), a.Warnings()}
}

func (v Verdict) clone() Verdict {
	v.Problems, v.Warnings = slices.Clone(v.Problems), slices.Clone(v.Warnings)
	return v
}

// Posterior is what a learner believes of the parameters. Read one, or any function of some, as in
// p.Parameters.Noise.In(p.Answer).Mean().
type Posterior[W any] struct {
	Parameters W
	Answer     *element.Answer
	Verdict

	logEvidence float64
}

// LogEvidence is the log probability of the training outputs, if the method gives it. From "vmp" it is a lower bound,
// unless the Answer has an EvidenceError.
func (p Posterior[W]) LogEvidence() (_ float64, known bool) {
	if p.Answer == nil {
		return math.NaN(), false
	}
	return p.logEvidence, !math.IsNaN(p.logEvidence)
}

// Prediction is the distribution of a new output. It allows for the noise, and for the doubt about the parameters.
type Prediction[Y any] struct {
	element.Marginal[Y]
	Verdict
}
