package elements

import "context"

// patience watches a context during many small steps. It asks seldom, since some contexts read the clock or count.
type patience struct {
	ctx   context.Context
	steps int
	err   error
}

// spent counts a step, and returns the context's error once that has been seen.
func (p *patience) spent() error {
	const period = 64
	if p.steps++; p.steps%period == 0 {
		return p.spentNow()
	}
	return p.err
}

// spentNow is for a step that may be long, such as a call of a user's function.
func (p *patience) spentNow() error {
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	return p.err
}
