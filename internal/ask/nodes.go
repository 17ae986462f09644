package ask

import (
	"context"
	"fmt"

	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/view"
)

// Nodes returns a new copy of the nodes that a WebPPL file declares, and a fingerprint of its text and its data.
func (p *Prepared) Nodes(ctx context.Context) (_ []view.Node, fingerprint string, _ error) {
	if p.model == nil {
		return nil, "", &OptionError{Err: errUnprepared}
	} else if p.model.notation != WebPPL {
		return nil, "", BadOption("%s: a monitor's nodes are written in WebPPL or in Go", p.model.file.Name)
	}
	lowered, err := p.model.lowering(ctx, script.Reading{Model: true})
	if err != nil {
		return nil, "", err
	}
	nodes, data, err := plan.Nodes(ctx, lowered.Program, p.RunOptions())
	return nodes, fmt.Sprint(p.model.textPrint(), data), err
}
