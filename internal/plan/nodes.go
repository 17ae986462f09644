package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/vm"
)

// Nodes runs a file that is read as a model, and returns the nodes among its top-level names, and a digest of its data.
// The nodes use the program's machine, and so are for one goroutine.
func Nodes(ctx context.Context, program *core.Program, options RunOptions) (nodes []view.Node, data core.Digest, err error) {
	options.Code, options.outlives = &Code{}, true
	var unfit error
	_, err = Run(ctx, program, options, func(m core.Machine, model core.Value) {
		names := m.Fields(m.Call(model).Object.(*core.Record))
		data = m.Digest(options.Data(m))
		reader := nodeReader{m: m, stepper: vm.NewStepper(m, "MultivariateGaussian", "DiagCovGaussian", "TensorGaussian")}
		for i := 0; i < len(names.Items) && unfit == nil; i++ {
			unfit = reader.read(names.Keys.Names[i], names.Items[i])
		}
		nodes = reader.nodes
	})
	if err == nil && unfit == nil && nodes == nil {
		unfit = fmt.Errorf("it has no nodes; declare each at the top level, as in `const level = Node({start: …, step: …})`")
	}
	if unfit != nil {
		err = fmt.Errorf("%s: %w", program.File.Name, unfit)
	}
	return nodes, data, err
}

type nodeReader struct {
	m       core.Machine
	stepper *vm.Stepper
	nodes   []view.Node
	records []*core.Record // of each
}

func (r *nodeReader) read(name string, v core.Value) error {
	record, is := v.Object.(*core.Record)
	if !is || record.Keys.Find("$role") < 0 || slices.Contains(r.records, record) {
		return nil
	}
	spec := r.m.Fields(record)
	number := func(key string, otherwise float64) float64 {
		if v := spec.Get(key); v.IsNumber() {
			return v.Number
		}
		return otherwise
	}
	kind, _ := spec.Get("each").Object.(core.String)
	node := view.Node{
		Name: name, Kind: string(kind), Every: number("every", 0), Apart: new(spec.Get("apart")).True(), Chance: number("chance", 0),
		Rate: number("rate", 0), Lo: number("min", math.Inf(-1)), Hi: number("max", math.Inf(1)),
	}
	var parents []string
	if given, has := spec.Get("parents").Object.(*core.Record); has {
		given = r.m.Fields(given)
		for i, parent := range given.Items {
			place := slices.Index(r.records, parent.Object.(*core.Record))
			if place < 0 {
				return fmt.Errorf("the parent %s of %s has no top-level name of its own before it", given.Keys.Names[i], name)
			}
			node.Parents, parents = append(node.Parents, place), append(parents, given.Keys.Names[i])
		}
	}
	program := func(key string) view.Transition {
		if function := spec.Get(key); !function.IsNil() {
			return r.stepper.Transition(function, parents, key == "read")
		}
		return nil
	}
	switch spec.Get("$role").Object {
	case core.String("Sensor"):
		node.Role, node.Start = view.Sensor, program("read")
	case core.String("Input"):
		node.Role, node.Initial = view.Input, r.stepper.Data(spec.Get("start"))
	case core.String("Tuned"):
		node.Role, node.Initial = view.Tuned, r.stepper.Data(spec.Get("start"))
	case core.String("Parameter"):
		node.Role, node.Prior = view.Parameter, r.stepper.Law(spec.Get("prior"))
	default:
		node.Start, node.Step, node.Abduce = program("start"), program("step"), program("abduce")
	}
	r.nodes, r.records = append(r.nodes, node), append(r.records, record)
	return nil
}
