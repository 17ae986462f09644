package native

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/hunch/hunch/internal/source"
)

// Site is a place in Go code: the address that a call returns to. The zero Site is no place.
type Site uintptr

// Caller returns the site of a call in progress: with skip 0, the call of the function that asks.
func Caller(skip int) Site {
	var pc [1]uintptr
	runtime.Callers(skip+3, pc[:])
	return Site(pc[0])
}

// CallerOutside returns the site of the innermost call in progress that is in neither this package nor another.
func CallerOutside(pkgPath string) Site {
	var pcs [32]uintptr
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		if frame, _ := runtime.CallersFrames([]uintptr{pc}).Next(); !strings.HasPrefix(frame.Function, pkgPath+".") {
			return Site(pc)
		}
	}
	return 0
}

// Locate gives the file and the line.
func (s Site) Locate() (file string, line int) {
	frame, _ := runtime.CallersFrames([]uintptr{uintptr(s)}).Next()
	return frame.File, frame.Line
}

// Places numbers the sites of one model, as the positions of a File. It is safe for concurrent use.
type Places struct {
	File *source.File

	mutex     sync.RWMutex
	sites     []Site
	positions map[Site]source.Pos
}

// NewPlaces returns those of a model that errors with no place call by some name.
func NewPlaces(name string) *Places {
	p := &Places{positions: map[Site]source.Pos{0: 0}, sites: []Site{0}}
	p.File = &source.File{Name: name, Place: func(pos source.Pos) (string, int) {
		p.mutex.RLock()
		defer p.mutex.RUnlock()
		return p.sites[min(int(pos), len(p.sites)-1)].Locate()
	}}
	return p
}

// Pos returns the position of a site.
func (p *Places) Pos(site Site) source.Pos {
	p.mutex.RLock()
	pos, known := p.positions[site]
	p.mutex.RUnlock()
	if known {
		return pos
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if pos, known = p.positions[site]; !known {
		pos, p.sites = source.Pos(len(p.sites)), append(p.sites, site)
		p.positions[site] = pos
	}
	return pos
}

// Errorf returns an error at a site.
func (p *Places) Errorf(site Site, format string, args ...any) *source.Error {
	return p.File.Errorf(p.Pos(site), format, args...)
}

// Panicked words a panic in a user's function, at the place where it began. The deferred function that recovered
// the cause must call it, while that place is still on the stack.
func (p *Places) Panicked(cause any) *source.Error {
	return p.Errorf(PanicSite(), "this panicked: %s", fmt.Sprint(cause))
}

// PanicSite is the innermost call under the present panic that is outside Go's own library.
func PanicSite() Site {
	var pcs [256]uintptr
	panicking := false
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		if panicking && !isStandard(frame.File) {
			return Site(pc)
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
	return 0
}

// isStandard reports whether a file is in Go's own tree, whose root it finds from a function there.
func isStandard(file string) bool {
	own, _ := runtime.FuncForPC(reflect.ValueOf(runtime.Gosched).Pointer()).FileLine(reflect.ValueOf(runtime.Gosched).Pointer())
	if root := own[:strings.LastIndex(own, "runtime/")]; root != "" {
		return strings.HasPrefix(file, root)
	}
	first, _, _ := strings.Cut(file, "/") // the paths are trimmed
	return first == "runtime" || first == "internal" || first == "reflect"
}
