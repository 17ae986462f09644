package vm

import (
	"context"

	"github.com/hunch/hunch/internal/view"
)

// Respites count polls. A program has firstRespite after an answer so far, and half as many after each further one.
// Its value then has lastRespite to be summarised in, which only an endless function would use up.
const firstRespite, lastRespite = 128, 1 << 17

// ending is how a dynamic program comes to an end, once its context has.
type ending struct {
	given     context.Context
	asking    context.Context // of its queries
	respites  int
	finishing bool // the program has its value
}

// Under implements view.Execution.
func (q *query) Under(ctx context.Context, run func() error) (err error) {
	defer func(own context.Context) { q.ctx = own }(q.ctx)
	q.ctx = ctx
	if ended := attempt(func() { err = run() }); ended.err != nil {
		return ended.err
	}
	return err
}

// Linger implements view.Execution.
func (q *query) Linger() {
	e := &q.instance.ending
	e.asking, e.respites = view.Respite(e.given, firstRespite>>e.respites), e.respites+1
	q.ctx = e.asking
	for x := q.parent; x != nil && !e.finishing; x = x.parent {
		x.ctx = e.asking
	}
}
