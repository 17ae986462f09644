package script

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/source"
)

// Reading says how to take a file. As a model, its program's value is a function that runs the file and gives
// a record of its top-level variables.
type Reading struct {
	Model     bool
	Variables []string // of the record; all by default
	// Evidence may be about a part, such as xs[0].left.
	Evidence      map[string]*Given
	Likelihoods   map[string]map[string]float64 // the weight of each value, or of OtherValues
	Interventions map[string]*Given             // in place of the initial values
	Declared      *[]string                     // receives the names of all the variables, unless it is nil
	Parts         *Parts                        // likewise, for the parts and the values that the evidence is about

	adapt        Func                     // from JSON's values to the notation's
	declarations map[string][]*core.Block // that hold the initial values of the variables that are spoken of
	fault        error                    // in a value that is given for one of them
}

// Given is the value that a user gives for a variable.
type Given struct {
	Text string // as it would be typed: JSON, or else a string
	Go   any    // the Go value, or nil if there was only the text
}

// Lowered is a file, in one reading.
type Lowered struct {
	*core.Program
	// LooksLikeModel is set if the file conditions at its top level, or if it makes random choices, has no query,
	// prints nothing and ends with a declaration.
	LooksLikeModel bool
	// ReadsData is set if the file mentions the global data.
	ReadsData bool
	// Show writes a value as the notation does at the end of a run.
	Show func(core.Machine, core.Value) string
}

// Survey is what a lowering notes of a file, to tell whether it is a model.
type Survey struct{ Random, Queries, Prints, Conditions, EndsWithDeclaration bool }

// IsModel gives Lowered.LooksLikeModel.
func (s Survey) IsModel() bool {
	return s.Conditions || s.Random && !s.Queries && !s.Prints && s.EndsWithDeclaration
}

// BadName is the error of a reading that names a variable which the file lacks, or which cannot be used so.
type BadName string

func (e *BadName) Error() string { return string(*e) }

func badName(format string, args ...any) error {
	return new(BadName(source.Plain(fmt.Sprintf(format, args...))))
}

// NotBoolean is the error of a reading that gives a flip a value which it cannot have.
type NotBoolean struct{ Name, Value string }

func (e *NotBoolean) Error() string {
	return source.Plain(fmt.Sprintf("%s has no state %q; there are false, true", e.Name, e.Value))
}

// subjects lists what the evidence is about.
func (r *Reading) subjects() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.Evidence)), maps.Keys(r.Likelihoods))
	slices.Sort(names)
	return slices.Compact(names)
}

// Finish emits the record of a model's variables, at the end of its top-level scope.
func (r *Reading) Finish(s *Scopes) error {
	known, subjects, settings := s.Own(), r.subjects(), slices.Sorted(maps.Keys(r.Interventions))
	if r.Declared != nil {
		*r.Declared = slices.Clone(known)
	}
	for _, name := range slices.Concat(r.Variables, subjects, settings) {
		if whole, _ := splitPath(name, known); !slices.Contains(known, whole) {
			return badName("there is no variable %q; %s", whole, source.Suggest(whole, known))
		}
	}
	for _, name := range settings {
		if r.declarations[name] == nil {
			return badName("%s has no initial value of its own to replace; give it a declaration by itself", name)
		}
	}
	if r.fault != nil {
		return r.fault
	}
	for _, name := range subjects {
		r.weigh(s, name, known)
	}
	if r.Variables != nil {
		known = slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(r.Variables, name) })
	}
	record := &core.RecordOf{Keys: core.NewKeys(known...)}
	for _, name := range known {
		record.Values = append(record.Values, &core.Use{Var: s.Use(name).Var})
	}
	s.Emit(record)
	return nil
}

// Observe returns the initial value of a top-level variable, after any intervention. Finish may add evidence to it.
func (r *Reading) Observe(at At, name string, initial core.Expr, adapt Func) core.Expr {
	r.adapt = adapt
	var setting string
	given, set := r.Interventions[name]
	if set {
		setting = given.Text
	}
	if _, observed := r.Evidence[name]; !set && !observed && r.Likelihoods[name] == nil {
		return initial
	}
	if isFlip(initial) {
		setting = r.boolean(name, r.Interventions)
		r.boolean(name, r.Evidence)
	}
	if set {
		initial = r.literal(at, setting)
	}
	if r.declarations == nil {
		r.declarations = map[string][]*core.Block{}
	}
	holder := &core.Block{At: core.At(at), Body: []core.Expr{initial}}
	r.declarations[name] = append(r.declarations[name], holder)
	return holder
}

func isFlip(e core.Expr) bool {
	if draw, ok := e.(*core.Sample); ok {
		d, ok := draw.Dist.(*core.Distribution)
		return ok && d.Spelling != nil && d.Spelling.Boolean
	}
	return false
}

// boolean spells the value that is given for a flip, if one is. Any other text would count as true.
func (r *Reading) boolean(name string, values map[string]*Given) string {
	if values[name] == nil {
		return ""
	}
	text := values[name].Text
	if !slices.Contains([]string{"false", "true", "0", "1"}, text) {
		r.fault = &NotBoolean{name, text}
	}
	return strconv.FormatBool(text == "true" || text == "1")
}
