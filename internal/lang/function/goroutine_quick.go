//go:build amd64 || arm64

package function

// goroutine tells the calling goroutine from all others that are alive.
func goroutine() uintptr
