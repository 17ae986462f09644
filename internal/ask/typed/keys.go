package typed

import (
	"encoding/binary"
	"reflect"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
)

// A key holds the addresses of nodes, so what is kept under it must keep those nodes alive.

func appendNode(key []byte, n *elements.Node) []byte {
	return binary.LittleEndian.AppendUint64(key, uint64(reflect.ValueOf(n).Pointer()))
}

func appendNodes(key []byte, nodes []*elements.Node) []byte {
	key = binary.AppendUvarint(key, uint64(len(nodes)))
	for _, n := range nodes {
		key = appendNode(key, n)
	}
	return key
}

func appendSubject(key []byte, s elements.Subject) []byte {
	return appendNode(append(key, byte(s.Relation)), s.Node)
}

func appendDigest(key []byte, d core.Digest) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(key, d.A), d.B)
}

// key is equal for questions that differ only in their values and their options.
func (q *Question) key() []byte {
	key := binary.AppendUvarint(appendNodes(strconv.AppendBool(nil, q.Only), q.Wanted), uint64(len(q.Evidence)))
	for _, e := range q.Evidence {
		key = binary.LittleEndian.AppendUint64(appendSubject(key, e.Subject), uint64(e.Site))
	}
	return key
}
