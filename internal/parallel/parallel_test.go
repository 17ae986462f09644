package parallel_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/hunch/hunch/internal/parallel"
)

func TestEachRunsEveryJobOnce(t *testing.T) {
	for _, threads := range []int{1, 3, 200} {
		runs, jobsOf := make([]int, 100), make([]int, threads)
		if err := parallel.Each(len(runs), threads, func(thread, job int) error {
			runs[job]++
			jobsOf[thread]++ // unguarded, for the race detector to check that a thread's number is its own
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		for job, n := range runs {
			if n != 1 {
				t.Errorf("on %d threads job %d ran %d times", threads, job, n)
			}
		}
	}
}

func TestEachReturnsTheEarliestError(t *testing.T) {
	for threads := 1; threads < 9; threads++ {
		err := parallel.Each(100, threads, func(_, job int) error {
			if job >= 40 {
				return fmt.Errorf("job %d", job)
			}
			return nil
		})
		if err == nil || err.Error() != "job 40" {
			t.Errorf("on %d threads the error is %v", threads, err)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "elsewhere" {
			t.Errorf("the caller recovered %v", cause)
		}
	}()
	started := make(chan bool)
	t.Log(parallel.Each(2, 2, func(thread, _ int) error {
		if thread != 0 {
			close(started)
			panic("elsewhere")
		}
		<-started
		return nil
	}))
}

func TestAThreadThatExitsIsNotTakenToHaveFinished(t *testing.T) {
	started, ended := make(chan bool), make(chan bool)
	go func() {
		defer close(ended)
		t.Errorf("it returned %v", parallel.Each(2, 2, func(thread, _ int) error {
			if thread != 0 {
				close(started)
				runtime.Goexit()
			}
			<-started
			return nil
		}))
	}()
	<-ended
}
