//go:build !amd64 && !arm64

package function

import (
	"bytes"
	"runtime"
	"strconv"
)

// goroutine tells the calling goroutine from all others. A stack trace begins with its number.
func goroutine() uintptr {
	var text [40]byte
	number, _ := strconv.ParseUint(string(bytes.Fields(text[:runtime.Stack(text[:], false)])[1]), 10, 64)
	return uintptr(number)
}
