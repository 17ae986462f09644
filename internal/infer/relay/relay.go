// Package relay runs a network of filters that speak by messages, and never wait for one another.
//
// Each group of nodes has a belief for each key. That belief is the group's δ: its own past, carried forward. It borrows
// the parents that other groups hold. A λ message is the ratio by which some evidence changed the borrowed margin, and the
// parent multiplies it in once. A π message is the parent's margin, which replaces the borrowed one. So a child's evidence
// comes back to it in π only in place of itself, and a parent keeps nothing for each child.
//
// The beliefs may be spread over shards. A Relay holds one, and is a function of its observations and messages, in their order.
package relay

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/filter"
)

// Options are those of monitor.Options.
type Options struct {
	Particles     int
	Lag, Idle     float64
	Threshold     float64
	MaxKeys       int
	Seed          uint64
	Shard, Shards int
	Send          func(shard int, message []byte)
	Fingerprint   string
}

// Relay is one shard of a running network. It is for one goroutine.
type Relay struct {
	*Network
	options Options
	filter  *filter.Filter
	priors  map[*link]*filter.Belief
	sources []filter.Source // of each node, in a group that has no links

	parts    []map[string]*part // by group
	single   []*part            // of each group that has no kind, once it is born
	clock    clock
	ids      recent
	departed recent // the time at which each key left
	channels []channel
	Counts   Counts

	latest  latest
	changes int // counts the π messages that told something new
}

// Counts are those of monitor.Counts.
type Counts struct{ Used, Reordered, Duplicate, Late, Impossible, Failed, Dropped int }

// part is one group's belief for one key.
type part struct {
	*group
	key      string
	now      standing
	history  history
	seen     []sighting // in order of time
	outboxes map[filter.Link]*outbox
}

func (p *part) address() filter.Link { return filter.Link{Group: p.number, Key: p.key} }

func (p *part) born() bool { return p.now.belief != nil }

// New returns a relay that has had no evidence.
func New(ctx context.Context, network *Network, options Options) *Relay {
	r := &Relay{Network: network, options: options, filter: filter.New(ctx, network.Nodes, options.Particles), priors: map[*link]*filter.Belief{}}
	r.single, r.channels, r.clock = make([]*part, len(r.groups)), make([]channel, options.Shards), clock{first: math.NaN()}
	r.sources = make([]filter.Source, len(r.Nodes))
	for range r.groups {
		r.parts = append(r.parts, map[string]*part{})
	}
	return r
}

// Rehearse starts each group and takes one step, to find the faults that any observation would meet.
func (r *Relay) Rehearse() error {
	for _, g := range r.groups {
		s, _, err := r.apply(&part{group: g}, standing{}, &event{})
		if err == nil {
			err = r.tryStep(g, s.belief)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryStep advances a copy of a belief until its quickest node has stepped.
func (r *Relay) tryStep(g *group, b *filter.Belief) error {
	span := math.Inf(1)
	for _, node := range g.nodes {
		if every := r.Nodes[node].Every; every > 0 {
			span = min(span, every)
		}
	}
	if math.IsInf(span, 1) {
		span = 1
	}
	return r.filter.Advance(b.Clone(), b.Time+span)
}

// part returns the one at an address. A new one is held only once it is born.
func (r *Relay) part(address filter.Link) *part {
	if p := r.single[address.Group-1]; p != nil {
		return p
	} else if p = r.parts[address.Group-1][address.Key]; p != nil {
		return p
	}
	return &part{group: r.groups[address.Group-1], key: address.Key}
}

func (r *Relay) hold(p *part) {
	if r.parts[p.number-1][p.key] = p; p.kind < 0 {
		r.single[p.number-1] = p
	}
}

func (r *Relay) holds(address filter.Link) bool {
	return shardOf(address, r.options.Shards) == r.options.Shard
}

// all lists the parts, in an order that depends only on which they are.
func (r *Relay) all() (parts []*part) {
	for _, byKey := range r.parts {
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			parts = append(parts, byKey[key])
		}
	}
	return parts
}

// Present lists the keys of a kind that the shard holds.
func (r *Relay) Present(kind int) (keys []string) {
	for _, g := range r.groups {
		if g.kind == kind {
			keys = slices.AppendSeq(keys, maps.Keys(r.parts[g.number-1]))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Leave forgets the nodes of one key, unless they have had evidence since. What they told their parents stands.
func (r *Relay) Leave(kind int, key string, time float64) {
	for _, g := range r.groups {
		if address := (filter.Link{Group: g.number, Key: key}); g.kind == kind && r.holds(address) {
			if p := r.part(address); !p.born() || p.now.belief.Time <= time {
				r.dismiss(p, time)
			}
		}
	}
}

func (r *Relay) dismiss(p *part, time float64) {
	for _, to := range p.correspondents() {
		r.flush(p, to, false)
	}
	delete(r.parts[p.number-1], p.key)
	r.departed.add(digestOf(p.address()), time)
}

func digestOf(address filter.Link) core.Digest {
	return core.TextDigest(address.Key).With(core.Digest{A: uint64(address.Group), B: uint64(address.Group)})
}

// sweep dismisses the keys that have been idle, twice in each period.
func (r *Relay) sweep() {
	r.clock.swept = r.clock.latest
	for _, p := range r.all() {
		if time := p.now.belief.Time; p.kind >= 0 && time < r.clock.latest-r.options.Idle {
			r.dismiss(p, time)
		}
	}
}

func (r *Relay) checkRoom(p *part) error {
	if p.kind >= 0 && len(r.parts[p.number-1]) >= r.options.MaxKeys {
		return fmt.Errorf("there are already %d of the kind %s, which is the limit; let some leave, or set a time after which idle ones do",
			r.options.MaxKeys, r.Kinds[p.kind])
	}
	return nil
}
