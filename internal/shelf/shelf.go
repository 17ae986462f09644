// Package shelf keeps what was costly to make, for the goroutines that ask for it next.
package shelf

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
)

// Size bounds what is kept for the different kinds of question that one model is asked.
const Size = 32

// Shelf keeps the values that were used last, each of which is a function of its key. The zero Shelf is empty.
type Shelf[V any] struct {
	mutex   sync.Mutex
	entries map[string]*shelved[V]
	clock   uint64
}

type shelved[V any] struct {
	value V
	err   error
	made  chan struct{} // is closed once it has been tried
	used  uint64
}

// Get returns the value of a key, which one caller builds while any others wait. An error is not kept.
func (s *Shelf[V]) Get(ctx context.Context, key string, build func() (V, error)) (none V, _ error) {
	for {
		entry, isNew := s.find(key)
		if isNew {
			return s.fill(key, entry, build)
		}
		select {
		case <-entry.made:
		default:
			select {
			case <-entry.made:
			case <-ctx.Done():
				return none, ctx.Err()
			}
		}
		if entry.err == nil {
			return entry.value, nil
		}
	}
}

// Values yields those that have been built, in no order. The loop must not use the shelf.
func (s *Shelf[V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		for _, entry := range s.entries {
			select {
			case <-entry.made:
				if !yield(entry.value) {
					return
				}
			default:
			}
		}
	}
}

var errUnbuilt = errors.New("it was not built")

func (s *Shelf[V]) find(key string) (_ *shelved[V], isNew bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entry, known := s.entries[key]
	if !known {
		if s.entries == nil {
			s.entries = map[string]*shelved[V]{}
		}
		entry = &shelved[V]{err: errUnbuilt, made: make(chan struct{})}
		s.entries[key] = entry
	}
	s.clock++
	entry.used = s.clock
	return entry, !known
}

// fill makes room only for a value that was built, so that bad questions cannot push good ones out.
func (s *Shelf[V]) fill(key string, entry *shelved[V], build func() (V, error)) (V, error) {
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if entry.err != nil && s.entries[key] == entry {
			delete(s.entries, key)
		} else if len(s.entries) > Size {
			byUse := func(a, b string) int { return cmp.Compare(s.entries[a].used, s.entries[b].used) }
			delete(s.entries, slices.MinFunc(slices.Collect(maps.Keys(s.entries)), byUse))
		}
		close(entry.made)
	}()
	entry.value, entry.err = build()
	return entry.value, entry.err
}
