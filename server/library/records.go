package library

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cubist/cube/pieces"
	"cubist/server/catalogue"
)

const recordColumns = `id, origin, place, contents, version, name, application, tags, owner, date, bytes, summary, trashed, sender`

func (e *Experiment) columns() []any {
	return []any{
		&e.ID, &e.Origin, &e.place, catalogue.AsJSON(&e.contents), &e.summarized, &e.Title, &e.application, catalogue.AsJSON(&e.Tags),
		&e.Owner, &e.Date, &e.Bytes, catalogue.AsJSON(&e.Summary), &e.Trashed, &e.sender,
	}
}

func readRecords(q catalogue.Queries) ([]Experiment, error) {
	records, err := q.All((*Experiment).columns, `SELECT `+recordColumns+` FROM experiments`)
	for i := range records {
		e := &records[i]
		e.version, e.State, e.listed = e.summarized, e.Summary.state(), e.isStored()
	}
	return records, err
}

// IsDispensable reports whether a catalogue's directory surely has nothing of the library's that a person has made or
// would wait for again: no stored or changed experiment, no analysis, and only a few summaries.
func IsDispensable(db *catalogue.DB) bool {
	const few = 20
	records, err := readRecords(db.Queries)
	isWork := func(e Experiment) bool { return e.Origin != Watched || e.isEdited() }
	hasFiles := func(folder string) bool {
		entries, err := os.ReadDir(filepath.Join(db.Dir(), folder))
		return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && len(records) <= few && !slices.ContainsFunc(records, isWork) &&
		!slices.ContainsFunc([]string{storedFolder, cacheFolder, spoolFolder}, hasFiles)
}

// isEdited reports whether a person has changed a watched experiment.
func (e *Experiment) isEdited() bool {
	hasItsName := e.Title == filepath.Base(e.place) || e.Title == e.contents.Trace || slices.Contains(e.contents.Reports, e.Title)
	return !hasItsName || e.application != "" || len(e.Tags) > 0 || e.InTrash()
}

func (s *Summary) state() pieces.State {
	if s.Metadata[pieces.IncompleteKey] != "" {
		return pieces.Killed
	}
	return pieces.Finished
}

func (e *Experiment) save(q catalogue.Queries) error {
	_, err := q.Exec(`INSERT INTO experiments (`+recordColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET origin = $2, place = $3, contents = $4, version = $5, name = $6, application = $7,
			tags = $8, owner = $9, date = $10, bytes = $11, summary = $12, trashed = $13, sender = $14`, e.columns()...)
	return err
}

// save writes experiments to the catalogue, all or none.
func (l *Library) save(experiments ...Experiment) error {
	return l.write(func(q catalogue.Queries) error {
		for _, e := range experiments {
			if err := e.save(q); err != nil {
				return err
			}
		}
		return nil
	})
}
