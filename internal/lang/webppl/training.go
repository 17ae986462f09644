package webppl

import (
	"math"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/source"
)

const trainingOptions = "steps optMethod estimator clip weightDecay verbose onStep onFinish checkGradients showGradNorm logProgress logProgressFilename logProgressThrottle"

// warnOfOthers warns of each field that is not among some names.
func warnOfOthers(m machine, options *core.Record, owner, known string) {
	for _, name := range options.Keys.Names {
		if !script.Among(known, name) {
			warnOfOption(m, owner, name, known)
		}
	}
}

func warnOfOption(m machine, owner, name, known string) {
	m.Warn(owner + " has no option " + name + strings.TrimSuffix("; did you mean "+source.Nearest(name, strings.Fields(known))+"?", "; did you mean ?"))
}

// variant reads an option that is a name, or a record with that name as its one field and settings as its value.
func variant(m machine, option value, otherwise string) (name string, settings *core.Record) {
	if names := keys(m, option); len(names) == 1 && option.Object.Kind() != "string" {
		return names[0], fieldsOf(m, get(m, core.Args{option, core.Text(names[0])}), "settings of "+names[0])
	} else if !option.IsNil() {
		otherwise = toString(m, option)
	}
	return otherwise, fieldsOf(m, value{}, "")
}

// within reads a number from 0 to a limit.
func within(m machine, options *core.Record, name string, otherwise, limit float64) float64 {
	x := number(m, options.Get(name), otherwise)
	if !(x >= 0 && x <= limit) {
		bounds := "from 0 to " + script.FormatNumber(limit)
		if limit == math.MaxFloat64 {
			bounds = "a finite number, and not negative"
		}
		m.Fail("%s is %s, but it must be %s", name, core.Describe(options.Get(name)), bounds)
	}
	return x
}

func readTraining(m machine, options *core.Record, owner string) *core.Training {
	given := func(name string) bool { option := options.Get(name); return option.True() }
	t := &core.Training{
		Steps:   script.Count(m, core.Real(math.Ceil(number(m, options.Get("steps"), 1))), "steps"),
		Verbose: given("verbose"), Singly: given("onStep"), Samples: owner == "Infer",
	}
	if steps := options.Get("steps"); t.Samples && steps.IsNil() && !given("optMethod") && !given("estimator") {
		t.Automatic, t.Steps = true, 0
	} else if !t.Samples {
		warnOfOthers(m, options, owner, "model "+trainingOptions)
	}
	if given("clip") {
		t.Clip = within(m, options, "clip", 0, math.MaxFloat64)
	}
	if given("logProgress") {
		m.Warn("logProgress is ignored, since a program writes no files; onStep and onFinish are given the objective")
	}
	if decay := options.Get("weightDecay"); decay.Object == nil {
		t.WeightDecay = within(m, options, "weightDecay", 0, math.MaxFloat64)
	} else if penalty, settings := variant(m, decay, ""); penalty == "l2" {
		t.WeightDecay = within(m, settings, "strength", 1, math.MaxFloat64)
	} else {
		m.Fail("weightDecay must be a number, or {l2: {strength}}")
	}
	readOptimiser(m, t, options.Get("optMethod"))
	readEstimator(m, t, options.Get("estimator"))
	return t
}

func readOptimiser(m machine, t *core.Training, option value) {
	name, settings := variant(m, option, "adam")
	if name == "gd" {
		name = "sgd"
	}
	known, found := map[string]string{"sgd": " stepSizeDecay mu", "adagrad": "", "rmsprop": " decayRate", "adam": " decayRate1 decayRate2"}[name]
	if !found {
		m.Fail("there is no optMethod %q; there are sgd, adagrad, rmsprop and adam", name)
	}
	warnOfOthers(m, settings, name, "stepSize"+known)
	t.Optimiser, t.Settings = name, map[string]float64{}
	for _, key := range settings.Keys.Names {
		if key == "stepSize" {
			t.Settings[key] = within(m, settings, key, 0, math.MaxFloat64)
		} else if script.Among(known, key) {
			t.Settings[key] = within(m, settings, key, 0, 1)
		}
	}
}

func readEstimator(m machine, t *core.Training, option value) {
	name, settings := variant(m, option, "ELBO")
	count, known := "samples", ""
	switch name {
	case "ELBO":
		t.BaselineDecay, known = within(m, settings, "avgBaselineDecay", 0.9, 1), " avgBaselines avgBaselineDecay"
		if baselines := settings.Get("avgBaselines"); !baselines.IsNil() && !baselines.True() {
			t.BaselineDecay = math.NaN()
		}
	case "dream":
		t.Estimator = core.Dream
	case "EUBO":
		t.Estimator, count, known = core.EUBO, "batchSize", " traces"
		for _, item := range core.Elements(m, settings.Get("traces")) {
			if trace, ok := item.Object.(*core.Trace); ok {
				t.Traces = append(t.Traces, trace)
			}
		}
		if len(t.Traces) == 0 {
			m.Fail("EUBO needs traces, as from SMC with saveTraces")
		}
	default:
		m.Fail("there is no estimator %q; there are ELBO, EUBO and dream", name)
	}
	warnOfOthers(m, settings, name, count+known)
	if t.Runs = script.Count(m, core.Real(number(m, settings.Get(count), 1)), count); t.Runs == 0 {
		m.Fail("%s is 0, but it must be at least 1", count)
	}
}
