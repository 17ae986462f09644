package core

import "github.com/hunch/hunch/internal/form"

// Joint is a Law on vectors or matrices that a factor graph keeps whole.
type Joint interface {
	Law
	// Joint returns its family, and the elements of each parameter.
	Joint() (form.Joint, [][]Value)
	// Value returns the value that has some elements.
	Value(m Machine, elements []Value) Value
}

// Known says which function of a library a Lambda is, if a factor graph keeps it whole. Each takes what Stan's does.
type Known uint8

// The known functions.
const (
	Unknown Known = iota
	LogSumExp
	CategoricalMass
	CategoricalLogitMass
	MultinomialMass
	DirichletDensity
	MultiNormalDensity
	MultiNormalPrecDensity
	WishartDensity
	InvWishartDensity
)

// listing reports whether a machine is listing a factor graph, whose slots last as long as the containers that hold them.
func listing(m Machine) bool {
	lister, is := m.(interface{ Listing() bool })
	return is && lister.Listing()
}
