package native

import (
	"runtime"
	"sync"

	"github.com/hunch/hunch/internal/source"
)

// Site is a place in Go code: the address that a call returns to, or a pair from QuickCaller. The zero Site is no place.
type Site uint64

// Caller returns the site of a call in progress: with skip 0, the call of the function that asks.
func Caller(skip int) Site {
	var pc [1]uintptr
	runtime.Callers(skip+3, pc[:])
	return Site(pc[0])
}

// Innermost returns the site of the innermost call in progress that passes a test, or 0. It tries them from the
// inside out, beginning with the function that asks.
func Innermost(passes func(runtime.Frame) bool) Site {
	var pcs [256]uintptr
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		if passes(Site(pc).frame()) {
			return Site(pc)
		}
	}
	return 0
}

func (s Site) frame() runtime.Frame {
	if s&paired != 0 {
		return s.pairedFrame()
	}
	return frameAt(uintptr(s))
}

func frameAt(pc uintptr) runtime.Frame {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return frame
}

// Locate gives the file and the line.
func (s Site) Locate() (file string, line int) {
	frame := s.frame()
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
