package durable

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/nats-io/nats.go"

	"github.com/hunch/hunch/internal/wire"
)

const entryFormat = "Hunch monitor log entry"

// mostLines bounds an entry, and so how long a shard may take to stop.
const mostLines = 1024

// entry is a message of a shard's log. What it holds may be in the log already.
type entry struct {
	lines  []line
	pieces []piece
	size   int
}

// origin is where a line stood in the input: in which message, and where in that.
type origin struct {
	message uint64
	index   int
}

func (o origin) after(other origin) bool {
	return cmp.Or(cmp.Compare(o.message, other.message), o.index-other.index) > 0
}

type line struct {
	origin
	text string
}

// piece is a message from another shard, or a part of one that is too large for an entry.
type piece struct {
	whole         string // that one's digest, or ""
	offset, total int
	data          string
}

func (e *entry) encode() []byte {
	w := wire.NewWriter(entryFormat, storeVersion).Int(len(e.lines))
	for _, l := range e.lines {
		w.Int(int(l.message)).Int(l.index).Text(l.text)
	}
	w.Int(len(e.pieces))
	for _, p := range e.pieces {
		w.Text(p.whole).Int(p.offset).Int(p.total).Text(p.data)
	}
	return w.Seal()
}

func decodeEntry(data []byte) (e entry, _ error) {
	in, err := wire.Open(data, entryFormat, storeVersion)
	if err != nil {
		return e, err
	}
	e.lines = wire.Slice(in, func(int) line { return line{origin{uint64(in.Int()), in.Int()}, in.Text()} })
	e.pieces = wire.Slice(in, func(int) piece { return piece{in.Text(), in.Int(), in.Int(), in.Text()} })
	return e, in.Close()
}

// outbox holds entries for each shard's log.
type outbox [][]*entry

// room returns an entry for a shard that can take so many more bytes.
func (o outbox) room(shard, size int) *entry {
	const framing = 64
	if n := len(o[shard]); n == 0 || o[shard][n-1].size >= fullMessage || len(o[shard][n-1].lines) == mostLines {
		o[shard] = append(o[shard], &entry{})
	}
	last := o[shard][len(o[shard])-1]
	last.size += framing + size
	return last
}

func (o outbox) addLine(shard int, l line) {
	e := o.room(shard, len(l.text))
	e.lines = append(e.lines, l)
}

func (o outbox) addMessage(shard int, message []byte) {
	p := piece{total: len(message)}
	if len(message) > fullMessage {
		digest := sha256.Sum256(message)
		p.whole = string(digest[:])
	}
	for ; p.offset < p.total; p.offset += fullMessage {
		p.data = string(message[p.offset:min(p.offset+fullMessage, p.total)])
		e := o.room(shard, len(p.data))
		e.pieces = append(e.pieces, p)
	}
}

// send stores each log's entries in order, and empties the outbox.
func (o outbox) send(ctx context.Context, s *store) error {
	defer clear(o)
	return together(len(o), func(shard int) error {
		for _, e := range o[shard] {
			if _, err := s.publish(ctx, &nats.Msg{Subject: s.subject(logStream(shard)), Data: e.encode()}); err != nil {
				return err
			}
		}
		return nil
	})
}

// assembly holds the beginnings of large messages, by their digests. Each sender gives all the pieces in order, or else
// its successor does, so any piece but the next is a repeat.
type assembly map[string][]byte

// add returns the message that a piece completes, or nil.
func (a assembly) add(p piece) []byte {
	if len(a[p.whole]) != p.offset {
		return nil
	}
	if a[p.whole] = append(a[p.whole], p.data...); len(a[p.whole]) < p.total {
		return nil
	}
	defer delete(a, p.whole)
	return a[p.whole]
}
