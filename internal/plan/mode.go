package plan

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/infer/lbfgs"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// Mode returns a summary whose Best is the highest point that was found of a density, as the variables that the
// options keep, and the elements of all the variables there. When ctx ends it returns the highest so far.
func Mode(ctx context.Context, density view.Density, report view.Report, options SampleOptions) (*posterior.Summary, []float64, error) {
	options, err := options.complete()
	if err != nil {
		return nil, nil, err
	}
	random := rand.New(rand.NewPCG(options.Seed, 0x6d6f6465))
	tops, err := lbfgs.Maximise(ctx, density, options.Threads, random)
	if err != nil && (len(tops) == 0 || !errors.Is(err, ctx.Err())) {
		return nil, nil, err
	}
	s := &posterior.Summary{Run: posterior.Run{Method: "lbfgs", Seed: options.Seed, Interrupted: err != nil}, Computed: true}
	best := tops[0]
	switch lower := slices.IndexFunc(tops, func(t *lbfgs.Top) bool { return t.Settled && t.LogDensity < best.LogDensity-0.01 }); {
	case s.Interrupted:
		s.Problems = []string{"The search for the mode was stopped early, and this is the highest point so far."}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
	case !best.Settled:
		s.Problems = []string{"The density is not level at the highest point that was found, so that may not be a mode. It may have " +
			"none, as when a hierarchical scale can shrink to 0, or it may have a corner or an edge. Sample the posterior instead."}
	case lower >= 0:
		s.Warnings = []string{"Some climbs ended on lower modes, so there may also be a higher one that none reached."}
	}
	s.Best = &posterior.Explanation{LogProbability: best.LogDensity, Density: true}
	values, err := valuesAt(ctx, report, best.Point, random)
	if err == nil {
		s.Best.Settings = settingsOf(report.Variables(), values, options.Keep)
	}
	return s, values, err
}

func valuesAt(ctx context.Context, report view.Report, point []float64, random *rand.Rand) ([]float64, error) {
	reporter := report.NewReporter()
	view.SetLane(reporter.Position(), 0, point)
	var streams [view.Lanes]rand.PCG
	streams[0].Seed(random.Uint64(), random.Uint64())
	var rejected view.Rejection // which leaves NaN in the generated quantities
	if err := rejected.Add(reporter.Generate(ctx, 1, &streams)); err != nil {
		return nil, err
	}
	return view.Lane(reporter.Values(), 0), nil
}

func settingsOf(variables []view.Variable, values []float64, keep func(view.Variable) bool) (settings []posterior.Setting) {
	for _, v := range variables {
		for i := 0; i < v.Size() && keep(v); i++ {
			const digits = 8 // that the height of a top can fix
			settings = append(settings, posterior.Setting{Name: posterior.ElementName(v, i), Label: strconv.FormatFloat(values[i], 'g', digits, 64), Literal: true})
		}
		values = values[v.Size():]
	}
	return settings
}
