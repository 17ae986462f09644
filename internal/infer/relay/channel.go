package relay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hunch/hunch/internal/infer/filter"
	"github.com/hunch/hunch/internal/wire"
)

const messageFormat, messageVersion = "Hunch monitor message", 1

// message passes between shards: a child's request, or its parent's reply.
type message struct {
	child, parent filter.Link
	request
	asks, replies bool
	margin        *filter.Belief // of a reply; nil if the parent failed
}

// channel numbers the messages to one shard and from it, so that each counts once, however often and in whatever order it comes.
type channel struct {
	sent     int
	received int   // all up to this have been
	ahead    []int // and so have these, in order
}

func (c *channel) accept(serial int) bool {
	place, known := slices.BinarySearch(c.ahead, serial)
	if known || serial <= c.received {
		return false
	}
	for c.ahead = slices.Insert(c.ahead, place, serial); len(c.ahead) > 0 && c.ahead[0] == c.received+1; c.ahead = c.ahead[1:] {
		c.received++
	}
	return true
}

func (r *Relay) send(m *message) {
	to := shardOf(m.parent, r.options.Shards)
	if m.replies {
		to = shardOf(m.child, r.options.Shards)
	}
	r.channels[to].sent++
	w := wire.NewWriter(messageFormat, messageVersion).Text(r.options.Fingerprint).Int(r.options.Shard).Int(to).Int(r.channels[to].sent)
	writeLink(w, m.child)
	writeLink(w, m.parent)
	m.write(w.Bool(m.asks).Bool(m.replies))
	m.margin.Write(w)
	r.options.Send(to, w.Seal())
}

// Receive takes a message from another shard.
func (r *Relay) Receive(data []byte) error {
	in, err := wire.Open(data, messageFormat, messageVersion)
	if err == nil && in.Text() != r.options.Fingerprint {
		err = errors.New("it is from another model")
	}
	if err != nil {
		return fmt.Errorf("a message is refused: %w", err)
	}
	from, to, serial := in.Below(r.options.Shards), in.Int(), in.Int()
	m := &message{child: r.readLink(in), parent: r.readLink(in), asks: in.Bool(), replies: in.Bool(), request: r.readRequest(in), margin: r.filter.Read(in)}
	switch err := in.Close(); {
	case err != nil:
		return fmt.Errorf("a message is refused: %w", err)
	case to != r.options.Shard:
		return fmt.Errorf("a message for shard %d has come to shard %d", to, r.options.Shard)
	case !r.channels[from].accept(serial):
	case m.replies:
		r.hear(m)
	default:
		r.answer(m)
	}
	return nil
}
