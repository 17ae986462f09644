package core

// Foreign is a Go value that the core only passes on. It never changes.
type Foreign interface {
	Object
	// Digest is equal for values of equal structure.
	Digest() Digest
	// Unfold gives its outermost layer as a value of the core, for summaries.
	Unfold(Machine) Value
}

// Task is a computation that a run makes at most once, when it is first needed. See Machine.Performer.
type Task interface {
	Object
	IsTask()
}

// Faint holds values that a state has in case they are needed. A task in them counts for nothing once it has faded: it has
// begun, and has no result yet or one that is a container. A run that then reaches it must call Machine.Expose.
type Faint struct{ Values [2]Value }

// Kind implements Object.
func (*Faint) Kind() string { return "reference" }
