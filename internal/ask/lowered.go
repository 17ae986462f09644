package ask

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/plan"
)

// lowered is a dynamic program in one reading, with its code. One run has it at a time.
type lowered struct {
	*script.Lowered
	reading script.Reading // that it reads its values from
	code    plan.Code
	home    *stock
}

// stock holds the idle programs of readings that differ only in their values.
type stock struct {
	mutex sync.Mutex
	idle  []*lowered
	spare sync.Pool // those beyond the usual need, which go when a rush is over
}

func (s *stock) take() *lowered {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.idle) == 0 {
		spare, _ := s.spare.Get().(*lowered)
		return spare
	}
	last := s.idle[len(s.idle)-1]
	s.idle = slices.Delete(s.idle, len(s.idle)-1, len(s.idle))
	return last
}

// release lets a later run have the program. It must not be deferred, since a panic may leave the code half made.
func (l *lowered) release() {
	s := l.home
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case l.Grows:
	case len(s.idle) < 4*runtime.GOMAXPROCS(0):
		s.idle = append(s.idle, l)
	default:
		s.spare.Put(l)
	}
}

// loans are programs whose machines last as long as a question. Nil loans are never released.
type loans struct {
	mutex    sync.Mutex
	programs []*lowered
}

func (l *loans) add(program *lowered) {
	if l != nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.programs = append(l.programs, program)
	}
}

// release is for when all the machines have stopped for good.
func (l *loans) release() {
	for _, program := range l.programs {
		program.code.End()
		program.release()
	}
	l.programs = nil
}

// borrow returns a program with the values of a reading, which it may keep. It lowers one only if none is idle.
func (m *Model) borrow(ctx context.Context, reading script.Reading) (l *lowered, err error) {
	lower := func(home *stock) (err error) {
		l = &lowered{reading: reading, home: home}
		l.Lowered, err = m.lowering(ctx, reading)
		return err
	}
	home, err := m.programs.Get(ctx, reading.Shape(), func() (*stock, error) {
		home := &stock{}
		return home, lower(home)
	})
	if err == nil && l == nil {
		if l = home.take(); l != nil {
			l.reading.Take(reading)
		} else {
			err = lower(home)
		}
	}
	if err == nil {
		if err = l.reading.Begin(); err != nil {
			l.release()
		}
	}
	if err != nil {
		return nil, blameOptions(err)
	}
	return l, nil
}

// blameOptions marks the errors of a lowering that are the question's fault.
func blameOptions(err error) error {
	if errors.As(err, new(*script.BadName)) || errors.As(err, new(*script.NotBoolean)) {
		return &OptionError{Err: err}
	}
	return err
}
