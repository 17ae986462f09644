package function

const (
	// maxParked bounds the workers that wait with a particle's run, each with a stack of its own.
	maxParked = 1 << 12
	// worthParking is the least history that takes longer to replay than a cold stack does to wake.
	worthParking = 128
)

// crew is the workers of an execution. A filter takes up its particles in the order in which it left them, so their
// workers wait in a queue, and those that it passes over belong to particles that have died.
type crew struct {
	worker *worker // the last to run
	queue  []*worker
	parked map[*stop]*worker
	idle   []*worker
}

// leave is told that the execution moves to another run. The worker is parked if its own was left at a factor.
func (c *crew) leave(atFactor bool) {
	w := c.worker
	switch {
	case w == nil || w.at == nil:
	case !w.at.saved:
		w.at = nil
	case atFactor && w.at.depth+w.at.factors >= worthParking && len(c.queue) < maxParked && c.parked[w.at] == nil:
		if c.parked == nil {
			c.parked = map[*stop]*worker{}
		}
		c.worker, c.queue, c.parked[w.at] = nil, append(c.queue, w), w
	}
}

// workerFor returns the one that waits at a stop, if there is one.
func (x *execution) workerFor(s *stop) *worker {
	c := &x.crew
	if c.worker != nil && (c.worker.at == s || len(c.queue) == 0) {
		return c.worker
	}
	for wanted := c.parked[s]; wanted != nil && c.worker != wanted; c.queue = c.queue[1:] {
		if c.worker != nil {
			c.worker.at, c.idle = nil, append(c.idle, c.worker)
		}
		c.worker = c.queue[0]
		delete(c.parked, c.worker.at)
	}
	if last := len(c.idle) - 1; c.worker == nil && last >= 0 {
		c.worker, c.idle = c.idle[last], c.idle[:last]
	} else if c.worker == nil {
		c.worker = newWorker(x)
	}
	return c.worker
}

// dismiss ends all the coroutines.
func (c *crew) dismiss() {
	if c.worker != nil {
		c.worker.end()
	}
	for _, w := range append(c.idle, c.queue...) {
		w.end()
	}
}
