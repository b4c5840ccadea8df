package catalogue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"cubist/cube/output"
)

const (
	beatEvery = time.Second
	// silence is how long the heartbeat must stand still before its server is taken for dead.
	silence = 8 * beatEvery
)

// ErrInUse is the error for a data directory that another server has.
var ErrInUse = errors.New("another server is using this data directory")

// A lock keeps a second server out of a data directory.
//
// The kernel's lock says at once whether a server on this host lives. But Lustre and NFS are often mounted with locks
// that other hosts do not see, or with none. So the owner also keeps changing a file, and looks at it before each
// write, in case it was held up for so long that another took over. No two clocks are compared.
type lock struct {
	kernel *flock.Flock // nil where the file system has no locks
	path   string       // of the heartbeat
	self   heartbeat

	stop    context.CancelFunc
	beating sync.WaitGroup
}

type heartbeat struct {
	host, server string
	pid, count   int
}

// String has one length, so that a beat leaves no tail of the one before.
func (h heartbeat) String() string {
	return fmt.Sprintf("%-400s\n", fmt.Sprintf("%q %d %s %d", h.host, h.pid, h.server, h.count))
}

func acquire(dir string) (*lock, error) {
	host, _ := os.Hostname() // without one, the lock only takes longer to get
	l := &lock{
		kernel: flock.New(filepath.Join(dir, "lock")), path: filepath.Join(dir, "heartbeat"),
		self: heartbeat{host: host, pid: os.Getpid(), server: rand.Text()},
	}
	switch locked, err := l.kernel.TryLock(); {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil:
		l.kernel = nil
	case !locked:
		other, _ := l.read() // it only adds to the message
		return nil, l.inUse(other)
	}
	if err := l.claim(); err != nil {
		return nil, errors.Join(err, l.unlock())
	}
	l.start()
	return l, nil
}

func (l *lock) start() {
	var ctx context.Context
	ctx, l.stop = context.WithCancel(context.Background())
	l.beating.Go(func() { l.beat(ctx) })
}

func (l *lock) claim() error {
	last, err := l.read()
	if errors.Is(err, fs.ErrNotExist) {
		// Of two that start together, one fails here.
		file, err := output.Create(l.path, false)
		if err == nil {
			defer file.Discard()
			if _, err = fmt.Fprint(file, l.self); err == nil {
				err = file.Commit()
			}
		}
		if errors.Is(err, fs.ErrExist) {
			return l.inUse(heartbeat{})
		}
		return Explain(err)
	}
	if err != nil {
		return err
	}
	surelyDead := l.kernel != nil && last.host == l.self.host && last.host != ""
	for waited := time.Duration(0); !surelyDead && waited < silence; waited += beatEvery / 4 {
		time.Sleep(beatEvery / 4)
		if now, err := l.read(); err != nil {
			return l.claim() // it has just left
		} else if now != last {
			return l.inUse(now)
		}
	}
	if err := l.write(l.self); err != nil || surelyDead {
		return err
	}
	time.Sleep(beatEvery) // another may have waited out the same silence
	return l.check()
}

func (l *lock) beat(ctx context.Context) {
	ticks := time.Tick(beatEvery)
	for h := l.self; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if h.count++; l.check() == nil {
				_ = l.write(h) // the next beat tries again
			}
		}
	}
}

// read opens the file each time, since only then does NFS look for what other hosts wrote.
func (l *lock) read() (h heartbeat, err error) {
	content, err := os.ReadFile(l.path)
	if err == nil { // one that a crash has garbled is nobody's
		_, _ = fmt.Sscanf(string(content), "%q %d %s %d", &h.host, &h.pid, &h.server, &h.count)
	}
	return h, err
}

// write overwrites the file in place, which still works on a full disk.
func (l *lock) write(h heartbeat) error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return Explain(err)
	}
	_, err = fmt.Fprint(file, h)
	return Explain(errors.Join(err, file.Close()))
}

// check fails if another server has taken over.
func (l *lock) check() error {
	if l == nil {
		return nil
	}
	if owner, err := l.read(); err == nil && owner.server != "" && owner.server != l.self.server {
		return l.inUse(owner)
	}
	return nil
}

func (l *lock) inUse(owner heartbeat) error {
	if owner.pid == 0 {
		return fmt.Errorf("%s: %w", filepath.Dir(l.path), ErrInUse)
	}
	return fmt.Errorf("%s: %w: process %d on %s", filepath.Dir(l.path), ErrInUse, owner.pid, owner.host)
}

func (l *lock) release() (err error) {
	if l == nil {
		return nil
	}
	l.stop()
	l.beating.Wait()
	if owner, _ := l.read(); owner.server == l.self.server {
		err = os.Remove(l.path)
	}
	return errors.Join(err, l.unlock())
}

func (l *lock) unlock() error {
	if l.kernel == nil {
		return nil
	}
	return l.kernel.Unlock()
}
