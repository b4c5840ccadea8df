package catalogue

import (
	"fmt"
	"slices"
	"strings"
	"uuid"

	"cubist/views/view"
)

// MaxNotes is how many notes, replies included, one subject can have.
const MaxNotes = 5000

// ErrTooManyNotes is the error for one more than [MaxNotes].
var ErrTooManyNotes = fmt.Errorf("there are %d notes here already, which is the limit; delete some", MaxNotes)

// A Subject is what notes are about: an experiment, or the comparison of several.
type Subject string

// SubjectOf returns the subject of some experiments, whatever their order.
func SubjectOf(experimentIDs ...string) Subject {
	return Subject(" " + strings.Join(slices.Compact(slices.Sorted(slices.Values(experimentIDs))), " ") + " ")
}

// A Note starts a thread, or replies in one.
type Note struct {
	ID, Thread       string
	Subject          Subject
	AuthorID, Author string
	Written, Edited  Moment
	Text             string // empty for a first note that was deleted while it had replies
	Page             string
	Spot             view.Spot
}

const noteColumns = "id, thread, subject, author_id, author, written, edited, body, page, spot"

// onSubject is the condition that the subject is $1, in the form that the index answers.
const onSubject = "substr(subject, 1, 200) = substr($1, 1, 200) AND subject = $1"

func (n *Note) columns() []any {
	return []any{&n.ID, &n.Thread, &n.Subject, &n.AuthorID, &n.Author, &n.Written, &n.Edited, &n.Text, &n.Page, AsJSON(&n.Spot)}
}

// Notes returns those of a subject, the oldest first.
func (q Queries) Notes(subject Subject) ([]Note, error) {
	return q.All((*Note).columns, "SELECT "+noteColumns+" FROM notes WHERE "+onSubject+" ORDER BY written, id", subject)
}

// Note returns the note with an ID, or [ErrNotFound].
func (q Queries) Note(id string) (Note, error) {
	return q.One((*Note).columns, "SELECT "+noteColumns+" FROM notes WHERE id = $1", id)
}

// AddNote stores a note, and gives it its ID and time. One that names a thread must share that thread's subject.
func (db *DB) AddNote(n *Note) error {
	if !db.Durable() {
		return ErrNotDurable
	}
	n.ID, n.Written = uuid.NewV7().String(), Now()
	return db.Write(func(q Queries) error {
		if n.Thread == "" {
			n.Thread = n.ID
		} else if first, err := q.Note(n.Thread); err != nil {
			return err
		} else if n.Thread = first.Thread; first.Subject != n.Subject {
			return ErrNotFound
		}
		count, err := q.One(Single[int], "SELECT count(*) FROM notes WHERE "+onSubject, n.Subject)
		if err != nil {
			return err
		}
		if count >= MaxNotes {
			return ErrTooManyNotes
		}
		_, err = q.Exec("INSERT INTO notes ("+noteColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", n.columns()...)
		return err
	})
}

// EditNote stores a note's text, and the time of that.
func (q Queries) EditNote(n *Note) error {
	n.Edited = Now()
	_, err := q.Exec("UPDATE notes SET body = $2, edited = $3 WHERE id = $1", n.ID, n.Text, n.Edited)
	return err
}

// DeleteNote removes a note, but not the replies to it. A thread goes with the last of its texts.
func (db *DB) DeleteNote(n Note) error {
	return db.Write(func(q Queries) error {
		if _, err := q.Exec("UPDATE notes SET body = '' WHERE id = $1", n.ID); err != nil {
			return err
		}
		_, err := q.Exec(`DELETE FROM notes WHERE `+onSubject+` AND thread = $2 AND body = '' AND (id <> thread OR
			NOT EXISTS (SELECT 1 FROM notes WHERE `+onSubject+` AND thread = $2 AND body <> ''))`, n.Subject, n.Thread)
		return err
	})
}

// DropNotes removes the notes on an experiment, and on its comparisons.
func (q Queries) DropNotes(experimentID string) error {
	_, err := q.Exec("DELETE FROM notes WHERE replace(subject, $1, '') <> subject", SubjectOf(experimentID))
	return err
}
