package catalogue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	checkEvery, retryEvery = time.Second, 50 * time.Millisecond
	// workPatience is for a query, or a whole transaction.
	connectPatience, workPatience = 10 * time.Second, time.Minute
)

var pingPatience = 10 * time.Second

var (
	// ErrUnavailable is the error for what was not done because the database is away.
	ErrUnavailable = errors.New("the server cannot reach its database, so nothing was changed; it reconnects by itself, so try again soon")
	// ErrUncertain is the error for a commit whose answer never came.
	ErrUncertain = errors.New("the server lost its database just as it was storing this; it reconnects by itself, and then shows whether this was kept")
)

// A link is the one connection to PostgreSQL, which holds the lock that keeps other servers out.
//
// Once it breaks, nobody knows what the database has: a commit may have got through unanswered, or a backup may have
// been restored. So everything fails at once until the link has connected again, and all who keep a copy in memory have
// read it anew. The nil link is SQLite's, which never breaks.
type link struct {
	address *Address
	pool    *sql.DB
	broken  atomic.Bool
	alarm   chan struct{} // signals a break

	mutex   sync.Mutex
	readers []func(Queries) error

	stop     context.CancelFunc
	watching sync.WaitGroup
}

// mayConnect marks the contexts of the link's own attempts. Left alone, database/sql would reconnect unnoticed.
type mayConnect struct{}

func dial(address *Address) (*link, error) {
	refuseOthers := func(ctx context.Context, _ *pgx.ConnConfig) error {
		if ctx.Value(mayConnect{}) == nil {
			return errors.New("the connection has ended")
		}
		return nil
	}
	claimOrClose := func(ctx context.Context, conn *pgx.Conn) error {
		err := claim(ctx, conn)
		if err != nil {
			_ = conn.Close(ctx) // it is of no use either way
		}
		return err
	}
	l := &link{address: address, alarm: make(chan struct{}, 1), stop: func() {}}
	never := func(context.Context, stdlib.ShouldPingParams) bool { return false } // pgx's own pings have no time limit
	l.pool = stdlib.OpenDB(address.session(),
		stdlib.OptionBeforeConnect(refuseOthers), stdlib.OptionAfterConnect(claimOrClose), stdlib.OptionShouldPing(never))
	l.pool.SetMaxOpenConns(1)
	return l, l.connect(context.Background())
}

func (l *link) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, mayConnect{}, true), workPatience)
	defer cancel()
	return briefly(l.pool.PingContext(ctx))
}

// ping waits for its turn for as long as it takes, but not for the answer.
func (l *link) ping(ctx context.Context) error {
	conn, err := l.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, pingPatience)
	defer cancel()
	return conn.PingContext(ctx)
}

// watch keeps the link up until it is closed. Whatever is reached after a break must pass a check.
func (l *link) watch(q Queries, check func(Queries) error) {
	var ctx context.Context
	ctx, l.stop = context.WithCancel(context.Background())
	q.ctx = ctx
	l.readers = []func(Queries) error{check}
	l.watching.Go(func() {
		for rest(ctx, checkEvery, l.alarm) {
			if err := l.ping(ctx); err != nil && ctx.Err() == nil {
				l.fail(err)
			}
			if l.broken.Load() {
				l.mend(ctx, q)
			}
		}
	})
}

// rest reports false if the context ends meanwhile.
func rest(ctx context.Context, d time.Duration, alarm <-chan struct{}) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
	case <-alarm:
	}
	return true
}

func (l *link) mend(ctx context.Context, q Queries) {
	start, told := time.Now(), ""
	for pause := retryEvery; ctx.Err() == nil; pause = min(2*pause, 2*checkEvery) {
		err := l.connect(ctx)
		if err == nil {
			err = l.reread(q)
		}
		if err == nil {
			l.broken.Store(false)
			slog.Warn("the database is back", "database", l.address.String(), "seconds", time.Since(start).Seconds())
			return
		}
		if err.Error() != told && ctx.Err() == nil {
			told = err.Error()
			slog.Error("the database is still away", "database", l.address.String(), "error", told)
		}
		rest(ctx, pause, nil)
	}
}

func (l *link) reread(q Queries) error {
	l.mutex.Lock()
	readers := slices.Clone(l.readers)
	l.mutex.Unlock()
	for _, read := range readers {
		if err := read(q); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) fail(cause error) {
	if !l.broken.Swap(true) {
		slog.Error("lost the database", "database", l.address.String(), "error", cause.Error())
		select {
		case l.alarm <- struct{}{}:
		default:
		}
	}
}

func (l *link) check() error {
	if l != nil && l.broken.Load() {
		return ErrUnavailable
	}
	return nil
}

// explain takes any error but PostgreSQL's refusal of a statement for a break, and returns ifBroken for it.
func (l *link) explain(err, ifBroken error) error {
	fault, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case l == nil || err == nil:
		return Explain(err)
	case errors.Is(err, pgx.ErrTxCommitRollback):
		return err
	case !answered || fault.SeverityUnlocalized != "ERROR":
		l.fail(err)
		return ifBroken
	case fault.Code == codeDiskFull:
		return ErrDiskFull
	}
	return err
}

// limit bounds the wait for a database that has gone silent. SQLite is never interrupted, which would cost its connection.
func (l *link) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if l == nil {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, workPatience)
}

func (l *link) close() {
	if l != nil {
		l.stop()
		l.watching.Wait()
	}
}

// Available returns why the catalogue cannot be written, such as [ErrUnavailable]. It does not wait for the database.
func (db *DB) Available() error { return cmp.Or(db.link.check(), db.lock.check()) }

// WhenBack adds a function that reads a copy in memory anew, after the database was away and before anything else can
// use it. The function must take the lock that its owner holds from reading that copy until it has written a change.
func (db *DB) WhenBack(read func(Queries) error) {
	if db.link != nil {
		db.link.mutex.Lock()
		defer db.link.mutex.Unlock()
		db.link.readers = append(db.link.readers, read)
	}
}
