package core

import (
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
)

// Guides says which choices of a query are drawn from a guide.
type Guides uint8

// The uses of guides.
const (
	GivenGuides Guides = iota // those that have one, in importance sampling and SMC
	NoGuides
	AllGuides // a choice that has none is given one
)

// Estimator is an objective, with a way to estimate its gradient.
type Estimator uint8

// The estimators.
const (
	ELBO  Estimator = iota // E log p/q, over the guide's own runs
	EUBO                   // −E log q, over given traces
	Dream                  // the same, over traces and data that the model makes up
)

// Training says how to fit the parameters of a query, and holds how far that has come.
type Training struct {
	Automatic bool // the steps and their sizes are chosen as it goes
	Steps     int
	Singly    bool // each query takes one of the steps
	Samples   bool // the query then samples the guide; otherwise it has no answer
	Verbose   bool

	Optimiser         string
	Settings          map[string]float64 // of the optimiser, by WebPPL's names
	WeightDecay, Clip float64

	Estimator     Estimator
	Runs          int     // for each gradient
	BaselineDecay float64 // NaN for no baselines
	Traces        []*Trace

	History []float64 // the objective at each step
	Ended   bool
	Trainer Object // of the earlier queries
}

// Kind implements Object.
func (*Training) Kind() string { return "training" }

// Trace is the values of a run's choices, in order.
type Trace struct {
	Values []Value
	Score  float64
}

// Kind implements Object.
func (*Trace) Kind() string { return "trace" }

// Treatment is what a run does with the guides that the program gives.
type Treatment uint8

// The treatments.
const (
	Unused    Treatment = iota
	Proposing           // a choice is drawn from its guide, and the run is weighed by p/q
	Imitating           // a choice is made as the model makes it, and scored by its guide
)

// Drawing is the purpose of a choice in a guided run.
type Drawing struct {
	OfGuide bool // the program's own guide accounts for it
	Scored  bool // no derivative is to pass through its value
	OfData  bool // it makes up an observation
}

// Guidance is the algorithm that steers a query, as a notation's library speaks to it.
type Guidance interface {
	Treatment() Treatment
	// Draws gives the purpose of the choices that follow.
	Draws(Drawing)
	// Guided gives the score of a choice under the program's guide.
	Guided(score Value)

	// Split begins some rows that are independent, given all before them. It returns those to visit, or nil for all.
	// A batch is how many would do for an estimate, and dreams how many to make up.
	Split(rows, batch, dreams int) []int
	// Row begins one. It returns the number that tells its choices from others, and its data, if they were made up.
	Row(row int) (lap int, dreamt Value)
	Join()
	// Dreaming reports whether observations are to be made up, and Dreamt is given each one.
	Dreaming() bool
	Dreamt(Value)
}

// Learner is a Machine whose program has parameters that are trained. They belong to no execution.
type Learner interface {
	Machine
	// Guidance is that of the innermost query, or nil.
	Guidance() Guidance
	Trainables() *Trainables
	// Reads returns the present value of a parameter, which is on the tape if that is for its training.
	Reads(*Trainable) *Tensor
	// Forget drops the answers that may have depended on the parameters.
	Forget()
	// Here stands for the calls that have led from a guided query to this place.
	Here() uint64
	// Lap sets the iteration that the caller's loop counts as, in addresses.
	Lap(int)
	// Forward is Call for a function whose choices are drawn at random, and Normal draws from N(0, 1). Neither is a choice of the run.
	Forward(function Value, args ...Value) Value
	Normal() float64
}

// Trainable is a parameter.
type Trainable struct {
	Name   string
	Dims   []int
	Values []float64
	frozen *Tensor
}

// Tensor returns the present values, which training will not change.
func (p *Trainable) Tensor() *Tensor {
	if p.frozen == nil {
		p.frozen = NewTensor(expr.Real, p.Dims, slices.Clone(p.Values))
	}
	return p.frozen
}

// Changed must follow a change to the values.
func (p *Trainable) Changed() { p.frozen = nil }

// Trainables is a set of parameters. The zero value is empty.
type Trainables struct {
	ID     string
	All    []*Trainable
	byName map[string]*Trainable
	others map[string][]*Trainable // the sets that are not in use
}

// Clear drops the parameters.
func (t *Trainables) Clear() { t.All, t.byName = nil, map[string]*Trainable{} }

// Switch puts the set aside, and takes up the one that has an id, which is empty at first.
func (t *Trainables) Switch(id string) {
	if t.others == nil {
		t.others = map[string][]*Trainable{}
	}
	t.others[t.ID] = t.All
	t.Clear()
	t.ID, t.All = id, t.others[id]
	for _, p := range t.All {
		t.byName[p.Name] = p
	}
}

// FreshID returns an id that no set has.
func (t *Trainables) FreshID() string {
	for n := len(t.others); ; n++ {
		id := "run-" + strconv.Itoa(n)
		if _, taken := t.others[id]; !taken && id != t.ID {
			return id
		}
	}
}

// Find returns a parameter, or nil.
func (t *Trainables) Find(name string) *Trainable { return t.byName[name] }

// Add makes a parameter, and keeps the values for it.
func (t *Trainables) Add(name string, dims []int, values []float64) *Trainable {
	if t.byName == nil {
		t.byName = map[string]*Trainable{}
	}
	p := &Trainable{Name: name, Dims: dims, Values: values}
	t.All, t.byName[name] = append(t.All, p), p
	return p
}

// Bulk is a Machine that can compute with whole tensors at once. Each method may decline, and leave the work to Apply and Score.
type Bulk interface {
	// Map applies an operation to each element of a tensor and, if it takes two, a number or a tensor of that size.
	Map(op expr.Op, a *Tensor, b Value) *Tensor
	// Product multiplies two matrices that fit.
	Product(a, b *Tensor) *Tensor
	// ScoreAll adds up the log densities of a tensor's elements. The parameters are numbers, or tensors of its size.
	ScoreAll(family *families.Family, params []Value, x *Tensor) (_ Value, done bool)
}
