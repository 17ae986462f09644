package plan

import (
	"context"

	"github.com/hunch/hunch/internal/view"
)

// PreparedFactors answers many questions about the same factors, from any number of goroutines.
type PreparedFactors struct {
	factors *view.Factors
}

// PrepareFactors does no work until a question needs it.
func PrepareFactors(f *view.Factors) *PreparedFactors { return &PreparedFactors{factors: f} }

// Choose is the package's Choose, for these factors.
func (p *PreparedFactors) Choose(ctx context.Context, q view.Question, o FactorOptions) (*Strategy, error) {
	return Choose(ctx, p.factors, q, o)
}

// Answer chooses a strategy and runs it.
func (p *PreparedFactors) Answer(ctx context.Context, q view.Question, o FactorOptions) (*FactorResult, error) {
	s, err := p.Choose(ctx, q, o)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx)
}
