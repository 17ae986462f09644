package elements

import (
	"math/bits"
	"reflect"

	"github.com/hunch/hunch/internal/core"
)

// subjectIndex finds the subject that a node is. It is a table of open addressing, since a map of as many entries takes
// longer to fill than the rows take to fit.
type subjectIndex struct {
	subjects   []Subject
	slots      []int32 // a subject's number plus 1
	operations uint32  // a bit for that of each subject
}

// newSubjectIndex returns nil if some node is two subjects.
func newSubjectIndex(subjects []Subject) *subjectIndex {
	x := &subjectIndex{subjects: subjects, slots: make([]int32, 2<<bits.Len(uint(len(subjects))))}
	for i, s := range subjects {
		slot := x.slot(s.Node)
		if *slot != 0 {
			return nil
		}
		*slot, x.operations = int32(i+1), x.operations|1<<s.Node.Operation
	}
	return x
}

func addressOf(n *Node) uint64 { return uint64(reflect.ValueOf(n).Pointer()) }

func (x *subjectIndex) slot(n *Node) *int32 {
	for at := core.Mix(0, addressOf(n)); ; at++ {
		if slot := &x.slots[at&uint64(len(x.slots)-1)]; *slot == 0 || x.subjects[*slot-1].Node == n {
			return slot
		}
	}
}

// mayHold reports whether any subject has a node's operation.
func (x *subjectIndex) mayHold(n *Node) bool { return x.operations>>(n.Operation&31)&1 != 0 }

// find returns the number of a node's subject, or −1.
func (x *subjectIndex) find(n *Node) int32 {
	if !x.mayHold(n) {
		return -1
	}
	return *x.slot(n) - 1
}
