package core

// Foreign is a Go value that the core only passes on. It never changes.
type Foreign interface {
	Object
	// Digest is equal for values of equal structure.
	Digest() Digest
	// Unfold gives its outermost layer as a value of the core, for summaries.
	Unfold(Machine) Value
}

// Task is a computation that a run makes at most once, when it is first needed. See Machine.Perform.
type Task interface {
	Object
	IsTask()
}
