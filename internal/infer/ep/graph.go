package ep

import (
	"context"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families/expo"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/infer/ep/tilt"
	"github.com/hunch/hunch/internal/source"
)

// site is one or more factors, with the messages that stand for them.
type site interface {
	lines(visit func(line))
	// bind makes room for the messages. It reports false if they never change, and it has sent them.
	bind(g *graph) bool
	// update matches the beliefs to the tilted distribution. If the graph is scoring, it returns the log of the constant by
	// which the messages must be multiplied to have the factor's own mean under the cavity.
	update(g *graph) (logScale float64, _ outcome)
}

type outcome uint8

const (
	updated outcome = iota
	improper
	impossible
)

// placed is a site in a graph.
type placed struct {
	site
	pos      source.Pos
	outcome  outcome // of its last update
	logScale float64
}

// graph is the sites and the beliefs of a form, given the states of some discrete variables.
type graph struct {
	*terms
	states  []int // of each variable, or −1
	sites   []placed
	definer []site // for each variable, the site of its prior; it may be nil
	beliefs []belief
	blockOf []*block
	blocks  []*block
	// state holds the natural parameters of the beliefs, but for those of blocks, and then of the messages.
	state       []float64
	reserved    int
	logConstant float64
	ruledOut    source.Pos // of a factor that no point satisfies
	void        bool       // there is one

	step       float64 // the share of the way to its new value that a message moves
	onlyProper bool    // no message may widen a Gaussian belief
	scoring    bool
	online     bool

	room     room
	space    tilt.Space
	inner    tilt.Line
	tiltings []tilting
}

// The limits on the arms of one site, on those of all, and on the numbers in all messages.
const maxArms, maxAllArms, maxState = 1 << 17, 1 << 23, 1 << 26

// assembly is a graph that is taking its factors.
type assembly struct {
	*graph
	arms   int
	gated  map[int][]*junction // by their first switch
	lone   map[int]*integral   // the factors that read one bounded variable
	last   *ray                // the last site, if it is one
	factor form.Factor
}

func newGraph(ctx context.Context, s *terms, states []int, counts int, online bool) (*graph, error) {
	n := len(s.Variables)
	g := &graph{terms: s, states: states, beliefs: make([]belief, n), blockOf: make([]*block, n), definer: make([]site, n), step: 1, online: online}
	g.sites = make([]placed, 0, len(s.Factors))
	g.makeBeliefs(counts)
	ungated := make([]bool, len(s.Factors))
	for _, v := range s.Variables {
		if v.Prior >= 0 && v.Gate != form.True { // where it is not drawn nothing reads it, and its prior adds up to 1
			ungated[v.Prior] = true
		}
	}
	a := assembly{graph: g, gated: map[int][]*junction{}, lone: map[int]*integral{}}
	for i, count := 0, 0; i < len(s.Factors); i += count {
		if a.factor, count = s.whole(s.Factors[i:]); ungated[i] {
			a.factor.Gate = form.True
		}
		if err := a.add(); err != nil {
			return nil, err
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if !online {
		g.findBlocks()
	}
	g.sites = slices.DeleteFunc(g.sites, func(s placed) bool { return !s.bind(g) })
	if g.reserved > maxState {
		return nil, g.Errorf(g.sites[len(g.sites)-1].pos, "its messages would hold more than %d numbers", maxState)
	}
	g.state = append(g.state, make([]float64, g.reserved-len(g.state))...)
	return g, nil
}

func (g *graph) reserve(numbers int) int {
	g.reserved += numbers
	return g.reserved - numbers
}

func (g *graph) makeBeliefs(counts int) {
	for i := range g.Variables {
		g.beliefs[i].family = familyOf(&g.Variables[i], counts)
	}
	for _, f := range g.Factors {
		if joint := g.Law(f.Term).Joint; joint == form.InvWishart || joint == form.MultiNormal {
			for _, arg := range g.Args(f.Term) {
				if v := g.Whole(arg); v >= 0 && g.Variables[v].Kind == form.Definite {
					g.beliefs[v].family = expo.InvWishart(form.Order(int(g.Variables[v].Size)))
				}
			}
		}
	}
	for i := range g.Variables {
		if b := &g.beliefs[i]; b.family == nil {
			b.at = g.reserve(2)
		} else {
			_, unit := frame(&g.Variables[i])
			b.at, g.logConstant = g.reserve(b.family.Len()), g.logConstant+math.Log(math.Abs(unit))
		}
	}
	g.state = make([]float64, g.reserved)
}

// pieces returns the log weights that make up the factor, in the present states.
func (a *assembly) pieces() []form.Term {
	t, gate := a.factor.Term, a.factor.Gate
	if (a.traits(t)|a.traits(gate))&discrete != 0 {
		done := map[form.Term]form.Term{}
		if gate = a.given(gate, a.states, done); gate == form.False {
			return nil
		}
		t = a.given(t, a.states, done)
	}
	if gate != form.True {
		return []form.Term{a.write().Apply(expr.OpSelect, gate, t, form.False)}
	}
	return a.conditionals(t)
}

func (a *assembly) add() error {
	pieces := a.pieces()
	if slices.ContainsFunc(pieces, func(t form.Term) bool { return a.traits(t)&discrete != 0 }) {
		return a.addSwitched(slices.DeleteFunc(a.Reads(pieces...), func(v int) bool { return traitsOf(&a.Variables[v]) != discrete }))
	}
	for _, t := range pieces {
		piece := form.Scaled{Times: a.factor.Weight, Term: t}
		if r := a.rayOf(piece); r == nil {
			if err := a.addArm(a.armOf(piece), t); err != nil {
				return err
			}
		} else if a.last == nil || !a.last.narrow(r) {
			a.place(r, t)
			a.last = r
		}
	}
	return nil
}

func (a *assembly) place(s site, t form.Term) {
	a.sites, a.last = append(a.sites, placed{site: s, pos: a.factor.Pos}), nil
	if a.Kind(t) != form.Score || a.Law(t).Measure != 0 {
		return
	}
	if v := a.Whole(a.Args(t)[0]); v >= 0 && a.definer[v] == nil {
		a.definer[v] = s
	}
}

func (a *assembly) addArm(own arm, t form.Term) error {
	if a.logConstant += own.logConstant; !(own.logConstant > math.Inf(-1)) && !a.void {
		a.void, a.ruledOut = true, a.factor.Pos
	}
	if own.conjugate != nil {
		own.conjugate.addTo(a.natural(own.conjugate.variable))
	}
	in := own.integral
	if in == nil {
		return nil
	}
	if len(in.lines) == 0 && len(in.variables) == 1 && !a.online { // as one site, these give exact moments
		if all := a.lone[in.variables[0]]; all != nil {
			all.pieces = append(all.pieces, in.pieces...)
			return nil
		}
		a.lone[in.variables[0]] = in
	}
	s := &junction{arms: make([]arm, 1)}
	a.place(s, t)
	return a.fill(s, []arm{own})
}

func (a *assembly) addSwitched(switches []int) error {
	slices.Sort(switches)
	settings := 1
	for _, v := range switches {
		if settings *= a.beliefs[v].family.Len(); settings > maxArms || a.arms+settings > maxAllArms {
			return a.Errorf(a.factor.Pos, "the discrete variables that this reads have too many settings")
		}
	}
	a.arms += settings
	var layers [][]arm
	for i := range settings {
		for k, rest := len(switches)-1, i; k >= 0; k-- {
			size := a.beliefs[switches[k]].family.Len()
			a.states[switches[k]], rest = rest%size, rest/size
		}
		for k, t := range a.pieces() {
			if k == len(layers) {
				layers = append(layers, make([]arm, settings))
			}
			layers[k][i] = a.armOf(form.Scaled{Times: a.factor.Weight, Term: t})
		}
	}
	for _, v := range switches {
		a.states[v] = -1
	}
	for _, arms := range layers {
		if err := a.fill(a.gate(switches, arms), arms); err != nil {
			return err
		}
	}
	return nil
}

// gate returns a site with room for some arms. Factors that exclude each other share one, and so send one message to a
// variable that they all read.
func (a *assembly) gate(switches []int, arms []arm) *junction {
	const recent = 64
	earlier := a.gated[switches[0]]
	for _, s := range earlier[max(len(earlier)-recent, 0):] {
		if slices.EqualFunc(s.switches, switches, func(p port, v int) bool { return p.variable == v }) &&
			slices.EqualFunc(s.arms, arms, func(own, other arm) bool { return own == arm{} || other == arm{} }) {
			return s
		}
	}
	s := &junction{arms: make([]arm, len(arms))}
	for _, v := range switches {
		s.switches = append(s.switches, port{variable: v})
	}
	a.gated[switches[0]] = append(earlier, s)
	a.place(s, a.factor.Term)
	return s
}

func (a *assembly) fill(s *junction, arms []arm) error {
	for i, own := range arms {
		if own == (arm{}) {
			continue
		} else if math.IsNaN(own.logConstant) {
			own.logConstant = math.Inf(-1)
		}
		s.arms[i] = own
		for _, v := range own.variables() {
			if a.Variables[v].Kind == form.Definite {
				return a.Errorf(a.factor.Pos, "an unknown matrix may only have a Wishart prior, and be the precision or the covariance "+
					"of known vectors with a known mean; vmp and gibbs take more")
			} else if s.port(v) == nil {
				s.ports = append(s.ports, port{variable: v})
			}
		}
	}
	return nil
}
