// Package parallel spreads independent jobs over threads.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each runs the jobs 0 to jobs−1 on up to threads threads, numbered from 0, which is the caller's. After
// an error it starts no more. It returns the error of the earliest job, whatever the number of threads.
// A panic on any thread is raised on the caller's, once the others have stopped, and so is a runtime.Goexit.
func Each(jobs, threads int, do func(thread, job int) error) error {
	var next atomic.Int64
	errs := make([]error, jobs)
	work := func(thread int) {
		for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
			if errs[job] = do(thread, job); errs[job] != nil {
				next.Store(int64(jobs))
			}
		}
	}
	var (
		others   sync.WaitGroup
		panicked atomic.Pointer[any]
		exited   atomic.Bool
	)
	for thread := 1; thread < min(threads, jobs); thread++ {
		others.Go(func() {
			returned := false
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				} else if !returned {
					exited.Store(true)
				}
				next.Store(int64(jobs))
			}()
			work(thread)
			returned = true
		})
	}
	func() {
		defer others.Wait()
		defer next.Store(int64(jobs))
		work(0)
	}()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	} else if exited.Load() { // a user's function may, and its job is not done
		runtime.Goexit()
	}
	return cmp.Or(errs...)
}
