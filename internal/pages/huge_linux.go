package pages

import "golang.org/x/sys/unix"

// adviseHuge is only advice, so it does not matter if that is refused. Go begins a large array on a page.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
