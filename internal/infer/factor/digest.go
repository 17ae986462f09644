package factor

import (
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// Digest returns d followed by a list of numbers.
func Digest(d core.Digest, numbers ...int) core.Digest {
	d = d.WithWord(uint64(len(numbers)))
	for _, n := range numbers {
		d = d.WithWord(uint64(n))
	}
	return d
}

// Contents digests what tables store, whatever their scopes. It reads shared entries once.
type Contents map[storage]core.Digest

type storage struct {
	values   *float64
	function *int32
	length   int
	logs     bool
}

// Of returns the digest of a table's entries, and of how they are to be read.
func (c Contents) Of(t *view.Table) core.Digest {
	key, kind := storage{length: t.Len(), logs: t.Logs}, 0
	if t.Function != nil {
		key.function, kind = &t.Function[0], 1
	} else if key.values = &t.Values[0]; t.Logs {
		kind = 2
	}
	d, known := c[key]
	if !known {
		d = Digest(d, kind, key.length)
		for _, value := range t.Values {
			d = d.WithWord(math.Float64bits(value))
		}
		for _, state := range t.Function {
			d = d.WithWord(uint64(state))
		}
		c[key] = d
	}
	return d
}
