package function_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/hmc"
	"github.com/hunch/hunch/internal/infer/mh"
	"github.com/hunch/hunch/internal/lang/function"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/vm"
)

// debt is the negative of an exponential variable.
type debt struct{}

func (debt) Sample(r *rand.Rand) float64  { return -r.ExpFloat64() }
func (debt) LogDensity(x float64) float64 { return x }
func (debt) Bounds() (lo, hi float64)     { return math.Inf(-1), 0 }

func TestTheMachineDifferencesWhatGoCodeReads(t *testing.T) {
	sample := func(d dist.Distribution[float64]) core.Expr {
		law, err := function.Dist(d)
		if err != nil {
			t.Fatal(err)
		}
		return &core.Sample{Dist: &core.Const{Value: law}}
	}
	cube := &core.Host{Call: func(m core.Machine, args core.Args) core.Value { return core.Real(math.Pow(m.Blind(args[0]), 3)) }}
	const u = 0.7
	for name, c := range map[string]struct {
		body  core.Expr
		slope float64
	}{
		"a host":         {&core.Factor{Value: &core.Call{Func: &core.Const{Value: core.Of(cube)}, Args: []core.Expr{sample(dist.Normal(0, 1))}}}, 3*u*u - u},
		"a distribution": {sample(debt{}), 1 - math.Exp(u)},
	} {
		program := &core.Program{File: &source.File{}, Setup: &core.Lambda{Body: c.body}, Dynamic: true}
		err := vm.Run(t.Context(), program, vm.Options{}, func(m core.Machine, model core.Value) {
			x := vm.Execution(m, model)
			start, err := mh.New(x, rand.New(rand.NewPCG(1, 1))).Start(1, 1000)
			if err != nil {
				t.Fatal(err)
			}
			density, gradient := hmc.NewConditional(x, start), []float64{0}
			if _, err := density.Target([]float64{u}, gradient); err != nil || !(math.Abs(gradient[0]-c.slope) < 1e-6) {
				t.Errorf("through %s the slope is %v, %v; want %v", name, gradient[0], err, c.slope)
			}
			if _, err := x.Compile(density); err == nil {
				t.Errorf("%s was traced", name)
			}
		})
		if err != nil {
			t.Error(err)
		}
	}
}
