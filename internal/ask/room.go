package ask

import (
	"sync"

	"github.com/hunch/hunch/internal/plan"
)

// roomBytes is the memory for the tables of all the cases in progress, however many cores there are.
const roomBytes = 4e9

// room makes a case wait until its tables fit beside the others'. One alone always fits.
type room struct {
	freed *sync.Cond
	taken int64
}

func newRoom() *room { return &room{freed: sync.NewCond(&sync.Mutex{})} }

func (r *room) reserve(strategy *plan.Strategy) (release func()) {
	if r == nil {
		return func() {}
	}
	var bytes int64
	for _, part := range strategy.Parts() {
		bytes = max(bytes, int64(min(part.Bytes, roomBytes)))
	}
	r.freed.L.Lock()
	defer r.freed.L.Unlock()
	for r.taken+bytes > roomBytes {
		r.freed.Wait()
	}
	r.taken += bytes
	return func() {
		r.freed.L.Lock()
		defer r.freed.L.Unlock()
		r.taken -= bytes
		r.freed.Broadcast()
	}
}
