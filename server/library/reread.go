package library

import (
	"errors"
	"time"

	"cubist/server/catalogue"
)

// write runs a transaction. If nobody knows how it ended, no files are removed until the catalogue has been read again.
// The caller holds the lock for changes.
func (l *Library) write(work func(catalogue.Queries) error) error {
	err := l.db.Write(work)
	l.uncertain = l.uncertain || errors.Is(err, catalogue.ErrUncertain)
	return err
}

// reread makes the copy in memory what the catalogue has, after the database was away.
func (l *Library) reread(q catalogue.Queries) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	records, err := readRecords(q)
	if err != nil || l.closing.Err() != nil {
		return err
	}
	recorded := map[string]bool{}
	for i := range records {
		recorded[records[i].ID] = true
		if known := l.get(records[i].ID); known != nil {
			records[i].keepSightOf(known)
		}
	}
	l.put(records...)
	l.discard(l.unrecorded(recorded))
	l.uncertain = false
	for _, hash := range l.store.doubted() {
		l.settle(hash)
	}
	l.mutex.Lock()
	clear(l.runs.problems) // so that runs which have ended are stored at once
	l.watch.next = time.Time{}
	l.mutex.Unlock()
	l.wantSummaries()
	return nil
}

// keepSightOf gives a record what the server has seen for itself, of watched files or of a stream.
func (e *Experiment) keepSightOf(known *Experiment) {
	if known.IsWatched() || known.stream != nil {
		e.stream, e.version, e.State, e.listed = known.stream, known.version, known.State, known.listed
	}
	if known.IsWatched() {
		e.place, e.contents, e.Owner = known.place, known.contents, known.Owner
	}
}

// unrecorded returns the experiments that lack a record although they had one. The next scan finds watched ones anew.
func (l *Library) unrecorded(recorded map[string]bool) (ids []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for id, e := range l.known {
		if !recorded[id] && (e.isStored() || e.InTrash() || e.Origin == Watched && e.isEdited()) {
			ids = append(ids, id)
		}
	}
	return ids
}
