package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Embed starts a server in this process, with its store in a folder that is made if need be. It opens no port, and
// syncs each write before it acknowledges it. No other process can use the folder until this one closes it or dies.
func Embed(folder string) (*Conn, error) {
	if files, _ := os.ReadDir(folder); len(files) > 0 && !slices.ContainsFunc(files, isOurs) {
		return nil, fmt.Errorf("%s holds other files, and is no store; name a folder that is new or empty", folder)
	} else if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the store: %w", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the store: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the store %s is in use by another process; stop that, or name another folder", folder)
	}
	conn, stop, err := serve(folder)
	release := func() error {
		stop()
		return lock.Unlock()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store %s: %w", folder, err), release())
	}
	conn.release = release
	return conn, nil
}

// isOurs also passes what a new file system has at its root.
func isOurs(file os.DirEntry) bool {
	return slices.Contains([]string{"lock", "jetstream", "lost+found"}, file.Name())
}

func serve(folder string) (_ *Conn, stop func(), _ error) {
	embedded, err := server.NewServer(&server.Options{
		ServerName: "hunch", JetStream: true, StoreDir: folder, SyncAlways: true, DontListen: true, NoSigs: true,
	})
	if err != nil {
		return nil, func() {}, err
	}
	stop = func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
	}
	var log fatalLog
	embedded.SetLogger(&log, false, false)
	embedded.Start() // returns when the store has been recovered
	if cause := log.first.Load(); cause != nil {
		return nil, stop, errors.New(*cause)
	} else if !embedded.ReadyForConnections(time.Minute) {
		return nil, stop, errors.New("its server did not start")
	}
	conn, err := connect("", nats.InProcessServer(embedded))
	return conn, stop, err
}

// fatalLog keeps the reason that a server cannot start, which it tells only to its log.
type fatalLog struct{ first atomic.Pointer[string] }

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.first.CompareAndSwap(nil, new(fmt.Sprintf(format, args...)))
}

func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
