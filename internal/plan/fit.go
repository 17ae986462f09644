package plan

import (
	"context"
	"fmt"

	"github.com/hunch/hunch/internal/core"
)

// FitMethods are those that Model.Fit takes.
func FitMethods() []core.Method {
	return []core.Method{
		core.Auto, core.NUTS,
		core.VMP, core.EP, core.ADF, core.Gibbs,
	}
}

// Fit answers by one of the FitMethods.
func (m *Model) Fit(ctx context.Context, method core.Method, options SampleOptions) (*Result, error) {
	if method == core.Gibbs {
		return m.sampleListed(ctx, options)
	} else if OnForm(method) {
		return m.fitListed(ctx, method, options)
	}
	switch method {
	case core.Auto, core.NUTS:
		options.OnlyNUTS = method == core.NUTS
		return Sample(ctx, m.Density, m.Report, options)
	}
	return nil, fmt.Errorf("%v cannot serve a model with parameters", method)
}
