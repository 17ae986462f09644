package posterior

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// staging replaces a set of files all together or not at all. It is the suffix of their temporary names.
type staging string

func newStaging() staging { return staging(strconv.FormatUint(rand.Uint64(), 36)) }

// hidden names the new or the old version of a file, so that no pattern such as *.csv matches it.
func (s staging) hidden(name, version string) string {
	folder, file := filepath.Split(name)
	return folder + "." + file + "." + version + "-" + string(s)
}

// create writes the new version of a file.
func (s staging) create(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(s.hidden(name, "new"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s does not exist", filepath.Dir(name))
	} else if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if err != nil {
		return cannotWrite(name, err)
	}
	return nil
}

// discard removes those new versions that exist.
func (s staging) discard(names []string) {
	for _, name := range names {
		_ = os.Remove(s.hidden(name, "new"))
	}
}

// install moves the old versions and the stale files aside, moves the new versions in, and deletes what
// it moved aside. If a move fails, it undoes the others.
func (s staging) install(names, stale []string, rename func(from, to string) error) error {
	type move struct{ from, to string }
	var done []move
	undo := func(name string, cause error) error {
		err := cannotWrite(name, cause)
		for _, m := range slices.Backward(done) {
			err = errors.Join(err, rename(m.to, m.from))
		}
		return err
	}
	for _, name := range slices.Concat(names, stale) {
		m := move{name, s.hidden(name, "old")}
		if err := rename(m.from, m.to); err == nil {
			done = append(done, m)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return undo(name, err)
		}
	}
	aside := done
	for _, name := range names {
		m := move{s.hidden(name, "new"), name}
		if err := rename(m.from, m.to); err != nil {
			return undo(name, err)
		}
		done = append(done, m)
	}
	for _, m := range aside {
		_ = os.Remove(m.to) // the new set is whole even if this fails
	}
	return nil
}

// cannotWrite names the user's file in place of a temporary one.
func cannotWrite(name string, cause error) error {
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](cause); ok {
		cause = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, cause)
}

// WriteWhole writes a file of any kind, or else leaves an older one as it was.
func WriteWhole(name string, write func(io.Writer) error) error {
	if err := checkPlain(name); err != nil {
		return err
	}
	stage := newStaging()
	defer stage.discard([]string{name})
	if err := stage.create(name, write); err != nil {
		return err
	}
	return stage.install([]string{name}, nil, os.Rename)
}

// CheckWritable reports why WriteWhole could not write a file.
func CheckWritable(name string) error {
	if err := checkPlain(name); err != nil {
		return err
	}
	stage := newStaging()
	defer stage.discard([]string{name})
	return stage.create(name, func(io.Writer) error { return nil })
}

func checkPlain(name string) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return cannotWrite(name, errors.New("it is a folder, a link or a device, and not a plain file"))
	}
	return nil
}
