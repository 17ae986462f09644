// Package monitor follows a stream of observations with a network of small probabilistic programs. It keeps a belief
// about each node in bounded memory, says how surprised each is, and adapts. See docs/monitor.md.
//
// Package monitor/durable keeps a monitor on NATS JetStream, and package monitor/page shows it.
package monitor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/function"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/view"
)

// Network is a model: nodes, each after its parents. Any number of monitors may run one, once it is complete. A mistake
// in building it is reported by [Start].
type Network struct {
	prepared *hunch.Prepared // if it is from a file

	version string
	nodes   []func(*native.Converter) view.Node
	types   []reflect.Type
	err     error
}

// NewNetwork returns one with no nodes. Hunch cannot read Go code, so change the version whenever a change to a program
// makes old checkpoints meaningless.
func NewNetwork(version string) *Network { return &Network{version: version} }

// NetworkOf returns the network that a WebPPL file declares.
func NetworkOf(prepared *hunch.Prepared) *Network { return &Network{prepared: prepared} }

// instance returns nodes for one monitor, and what tells the network from others.
func (n *Network) instance(ctx context.Context, converter *native.Converter) (nodes []view.Node, fingerprint string, err error) {
	switch {
	case n == nil || n.prepared == nil && n.nodes == nil && n.err == nil:
		return nil, "", errors.New("the network has no nodes")
	case n.err != nil:
		return nil, "", n.err
	case n.prepared != nil:
		nodes, fingerprint, err = (*ask.Prepared)(n.prepared).Nodes(ctx)
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, fingerprint, n.version, n.types) // a hash cannot fail
	for _, build := range n.nodes {
		nodes = append(nodes, build(converter))
	}
	for _, node := range nodes {
		_, _ = fmt.Fprintln(hash, node.Name, node.Role, node.Kind, node.Parents, node.Every, node.Apart, node.Step != nil)
	}
	return nodes, fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

// Parent is a node of any type.
type Parent interface{ handle() place }

type place struct {
	network *Network
	index   int
}

func (p place) handle() place { return p }

// Node is one whose state is a T. That may be any plain data: numbers, Booleans, strings and [Real], and structs,
// slices, arrays, maps and pointers of those.
type Node[T any] struct{ place }

// Sensor is a node that has no state, and predicts readings of type T.
type Sensor[T any] struct {
	place
	numeric *rest
}

func add[T any](n *Network, node view.Node, parents []Parent, finish func(*view.Node, *native.Converter)) place {
	err := newConverter().Opening.CheckOpen(reflect.TypeFor[T]())
	for _, parent := range parents {
		if parent == nil || parent.handle().network != n {
			err = errors.New("a parent is not an earlier node of this network")
			break
		}
		node.Parents = append(node.Parents, parent.handle().index)
	}
	if n.prepared != nil {
		err = errors.New("nodes cannot be added to a file's network")
	}
	n.fail(node.Name, err)
	n.types, n.nodes = append(n.types, reflect.TypeFor[T]()), append(n.nodes, func(c *native.Converter) view.Node {
		own := node
		finish(&own, c)
		return own
	})
	return place{n, len(n.nodes) - 1}
}

func (n *Network) fail(name string, err error) {
	if n.err == nil && err != nil {
		n.err = fmt.Errorf("%s: %w", name, err)
	}
}

// Program says how a node's state begins and changes. Its functions must depend only on their arguments and their
// parents, since Hunch calls them as often as it needs, and remembers what they did.
type Program[T any] struct {
	Parents []Parent
	// Each is a kind of key, such as "vehicle", for each of which there is one such node. It is the parents' by default.
	Each string
	// Every is the time between steps. With 0 the node steps whenever it is needed, and must heed [Step.Elapsed].
	Every float64
	// Apart gives the node a belief of its own, which speaks to its neighbours by messages.
	Apart bool

	Start func(s *Step) T
	// Step is nil for a constant.
	Step func(s *Step, last T) T
	// Abduce draws a state that might explain a surprise. Such a hypothesis begins with the probability Chance, or 0.001.
	Abduce func(s *Step, last T) T
	Chance float64
}

// NewNode adds a node.
func NewNode[T any](n *Network, name string, p Program[T]) Node[T] {
	if p.Start == nil {
		n.fail(name, errors.New("it has no Start"))
	}
	node, self := view.Node{Name: name, Kind: p.Each, Every: p.Every, Apart: p.Apart, Chance: p.Chance}, place{n, len(n.nodes)}
	return Node[T]{add[T](n, node, p.Parents, func(node *view.Node, c *native.Converter) {
		following := func(step func(*Step, T) T) view.Transition {
			if step == nil {
				return nil
			}
			return newTransition(self, node, c, func(s *Step) core.Value { return encode(c, step(s, decode[T](s, s.in.Last))) })
		}
		node.Start = newTransition(self, node, c, func(s *Step) core.Value { return encode(c, p.Start(s)) })
		node.Step, node.Abduce = following(p.Step), following(p.Abduce)
	})}
}

// NewLayer adds a vector of nodes that share a program. [Step.Index] tells them apart, and the layer's own [Node.In] gives
// all their last states.
func NewLayer[T any](n *Network, name string, size int, p Program[T]) Node[[]T] {
	if size < 1 || p.Start == nil {
		n.fail(name, errors.New("a layer needs a size of at least 1, and a Start"))
	}
	across := func(step func(*Step, T) T) func(*Step, []T) []T {
		if step == nil {
			return nil
		}
		return func(s *Step, last []T) []T {
			next := slices.Clone(last)
			for s.index = 0; s.index < size; s.index++ {
				next[s.index] = step(s, last[s.index])
			}
			return next
		}
	}
	start := across(func(s *Step, _ T) T { return p.Start(s) })
	return NewNode(n, name, Program[[]T]{
		Parents: p.Parents, Each: p.Each, Every: p.Every, Apart: p.Apart, Chance: p.Chance,
		Start: func(s *Step) []T { return start(s, make([]T, size)) }, Step: across(p.Step), Abduce: across(p.Abduce),
	})
}

// NewSensor adds a sensor, which gives the distribution of a reading. That may be [Normal] or [Normals]. Its readings go to
// the nodes of the first parent that has a key.
func NewSensor[T any](n *Network, name string, read func(s *Step) dist.Distribution[T], parents ...Parent) Sensor[T] {
	if read == nil {
		n.fail(name, errors.New("its function is nil"))
	}
	self := place{n, len(n.nodes)}
	return Sensor[T]{add[T](n, view.Node{Name: name, Role: view.Sensor}, parents, func(node *view.Node, c *native.Converter) {
		node.Start = newTransition(self, node, c, func(s *Step) core.Value { return predict(s, read(s)) })
	}), &rest{sort: numeric, node: self}}
}

// NewInput adds a node that is told its state, and keeps it until it is told another. It is one for each key of a kind,
// unless that is "".
func NewInput[T any](n *Network, name, each string, initial T) Node[T] {
	return Node[T]{add[T](n, view.Node{Name: name, Role: view.Input, Kind: each}, nil, func(node *view.Node, c *native.Converter) {
		node.Initial = encode(c, initial)
	})}
}

// NewParameter adds a constant number, which is learned by Bayes' rule however it is used.
func NewParameter(n *Network, name, each string, prior dist.Distribution[float64]) Node[float64] {
	law, err := function.Law(prior)
	n.fail(name, err)
	return Node[float64]{add[float64](n, view.Node{Name: name, Role: view.Parameter, Kind: each, Prior: law}, nil, func(*view.Node, *native.Converter) {})}
}

// Tuning says how a number follows the gradient of the likelihood.
type Tuning struct {
	Each     string
	Start    float64
	Rate     float64 // the size of a typical step, in the number's own units
	Min, Max float64 // both 0 if it has no bounds
}

// NewTuned adds a number that takes a gradient step after each reading.
func NewTuned(n *Network, name string, t Tuning) Node[float64] {
	if t.Min == 0 && t.Max == 0 {
		t.Min, t.Max = math.Inf(-1), math.Inf(1)
	}
	node := view.Node{Name: name, Role: view.Tuned, Kind: t.Each, Initial: core.Real(t.Start), Rate: t.Rate, Lo: t.Min, Hi: t.Max}
	return Node[float64]{add[float64](n, node, nil, func(*view.Node, *native.Converter) {})}
}
