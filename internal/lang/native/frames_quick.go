//go:build amd64 || arm64

package native

// returnAddresses gives those of two frames, some way up from the function that asks. The outer is 0 if there is none.
func returnAddresses(skip int) (inner, outer uintptr)
