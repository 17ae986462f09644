//go:build !amd64 && !arm64

package native

// returnAddresses finds none, since Go keeps no frame pointers here.
func returnAddresses(int) (inner, outer uintptr) { return 0, 0 }
