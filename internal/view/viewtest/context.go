package viewtest

import (
	"context"
	"sync/atomic"
)

// Countdown is a context that ends after so many looks at it, so that a test can stop some work at the same place each time.
type Countdown struct {
	context.Context
	cause error
	left  atomic.Int64
}

// EndingAfter returns a Countdown whose error is the cause.
func EndingAfter(looks int, cause error) *Countdown {
	c := &Countdown{Context: context.Background(), cause: cause}
	c.left.Store(int64(looks))
	return c
}

// Err implements context.Context.
func (c *Countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return c.cause
	}
	return nil
}

// Left is the number of looks to go. Below zero it measures the work that was done after the end.
func (c *Countdown) Left() int { return int(c.left.Load()) }
