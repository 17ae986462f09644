package stage

import (
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/vm"
)

func (s *stager) dispatchEffect(e core.Expr) value {
	switch e := e.(type) {
	case *core.Distribution:
		d := &distribution{family: e.Family}
		for _, arg := range e.Args {
			d.params = append(d.params, s.real(arg))
		}
		return d
	case *core.Score:
		d := s.distribution(e.Dist)
		return scalar{graph.Score(s.Builder, s.site(graph.Site{}), d.family, e.Measure, s.real(e.Value), d.params)}
	case *core.Sample:
		return s.sample(s.distribution(e.Dist))
	case *core.Observe:
		d := s.distribution(e.Dist)
		s.factor(graph.Site{Family: d.family}, append([]*expr.Node{s.real(e.Value)}, d.params...))
	case *core.Factor:
		s.factor(graph.Site{Jacobian: e.Jacobian}, []*expr.Node{s.real(e.Value)})
	case *core.Parameter:
		offset, size := s.instance.Span(e.Of)
		return &tensor{s.graph.Position, s.Int(offset), s.ints([]int{size}), s.ints([]int{1})}
	case *core.Weight:
		if s.reporting {
			s.refuse("the log density is read while the variables are reported")
		}
		return scalar{s.Get(s.graph.Weight)}
	case *core.Fail:
		s.Check(s.Bool(false), s.site(graph.Site{Fatal: e.Fatal}))
	case *core.Print:
		s.print(e.Parts)
	case *core.Numeric:
		return s.numeric(e)
	case *core.Output:
		s.output(e)
	default:
		s.refuse("this can run only before sampling")
	}
	return nil
}

func (s *stager) distribution(e core.Expr) *distribution {
	return expect[*distribution](s, e, "one family of distributions")
}

func (s *stager) factor(site graph.Site, args []*expr.Node) {
	if !s.reporting {
		s.Factor(s.graph.Weight, s.site(site), args...)
	}
}

func (s *stager) sample(d *distribution) value {
	if !s.reporting {
		s.refuse("the density makes a random choice")
	}
	site := s.site(graph.Site{})
	for _, requirement := range d.family.Requirements(s.Builder, d.params) {
		s.Check(requirement.Holds, site)
	}
	family, t := d.family, expr.Real
	if family.Discrete {
		t = expr.Int
	}
	draw := &expr.Routine{Name: family.Name, Run: func(call *expr.Call) error {
		call.Result = family.Sample(call.Rand, call.Scalars)
		return nil
	}}
	return scalar{s.Call(&expr.Host{Routine: draw}, site, t, d.params...)}
}

func (s *stager) numeric(e *core.Numeric) value {
	in := s.packedCopy(expr.Real, s.tensor(e.Tensor))
	out := s.allocate(expr.Real, s.sizes([]core.Expr{e.Size}))
	s.Call(&expr.Host{Routine: e.Routine, In: in.buffer, Out: out.buffer}, s.site(graph.Site{}), expr.Real, in.dims...)
	return out
}

func (s *stager) output(e *core.Output) {
	dims := s.sizes(e.Of.Dims)
	strides, _ := s.packed(dims)
	s.put(s.whole(&tensor{s.graph.Values, s.Int(s.outputs[e.Of]), dims, strides}), s.eval(e.Value))
}

// print passes the numbers, and the dimensions of the tensors, as a routine's scalars, and the
// tensors' elements side by side in its buffer.
func (s *stager) print(parts []core.Expr) {
	if !s.prelude.Literal() {
		s.refuse("what is printed goes to one instance")
	}
	var scalars []*expr.Node
	var readers []func(*expr.Call) core.Value
	elements := s.declare(expr.NewBuffer("printed", expr.Local, expr.Real, 1))
	for _, part := range parts {
		first, v := len(scalars), s.eval(part)
		if operands, ok := s.knownOperands([]value{v}); ok {
			if lowered, ok := s.source.lower(operands, constant); ok {
				readers = append(readers, func(*expr.Call) core.Value { return lowered[0] })
				continue
			}
		}
		switch v := v.(type) {
		case scalar:
			scalars = append(scalars, v.Node)
			t := v.Type
			readers = append(readers, func(call *expr.Call) core.Value { return core.Scalar(t, call.Scalars[first]) })
		case *tensor:
			scalars = append(scalars, v.dims...)
			start, elem, rank := elements.Size, v.buffer.Type, len(v.dims)
			elements.Size += s.allocate(elem, v.dims).buffer.Size
			strides, _ := s.packed(v.dims)
			s.transfer(&tensor{elements, s.Int(start), v.dims, strides}, v)
			readers = append(readers, func(call *expr.Call) core.Value {
				dims := make([]int, rank)
				for k := range dims {
					dims[k] = int(call.Scalars[first+k])
				}
				return core.Of(core.NewTensor(elem, dims, call.In[start:]))
			})
		default:
			s.refuse("this cannot be printed")
		}
	}
	instance := s.instance
	write := &expr.Routine{Name: "print", Run: func(call *expr.Call) error {
		var line strings.Builder
		for _, read := range readers {
			line.WriteString(vm.Format(read(call)))
		}
		instance.Print(line.String())
		return nil
	}}
	s.Call(&expr.Host{Routine: write, In: elements}, s.site(graph.Site{}), expr.Real, scalars...)
}
