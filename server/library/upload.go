package library

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/result"
	"cubist/server/catalogue"
	"cubist/server/library/unpack"
)

// DefaultMaxUpload is the most bytes that one upload may have, unless the server is told otherwise.
const DefaultMaxUpload = 20_000_000_000

// maxEntries is the most files and folders of one upload. A trace has two files for each location.
const maxEntries = 500_000

// ErrTooLarge is the error for an upload beyond the limits.
var ErrTooLarge = errors.New("the upload is too large")

// A Sender is whoever sends an experiment. Its owner is the name that they had then.
type Sender struct{ ID, Name string }

// An Upload is some files that are yet to be read.
type Upload struct {
	// Next returns each file with its path, and then [io.EOF].
	Next   func() (name string, content io.Reader, err error)
	Sender Sender
	Edit   Edit // for each experiment among the files
}

// MaxUpload returns the most bytes that one upload may have.
func (l *Library) MaxUpload() int64 { return l.options.MaxUpload }

// Admits returns why an upload of some size would be refused, if that can be told before it is read.
func (l *Library) Admits(bytes int64) error {
	switch {
	case !l.db.Durable():
		return catalogue.ErrNotDurable
	case bytes > l.MaxUpload():
		return l.tooLarge()
	}
	return l.db.Available()
}

func (l *Library) tooLarge() error {
	return fmt.Errorf("%w: this server takes at most %s in %s files, packed or unpacked",
		ErrTooLarge, text.Readable(float64(l.MaxUpload()), "bytes"), text.Whole(maxEntries))
}

// Receive checks, stores and lists the experiments of an upload, all or none. When it returns, they are on the disk.
// An experiment that its owner has sent before under the same name is not listed again, so a sender can safely retry.
func (l *Library) Receive(u Upload) ([]*Experiment, error) {
	if err := cmp.Or(l.Admits(0), u.Edit.apply(new(Experiment))); err != nil {
		return nil, err
	}
	dir, err := l.store.workspace()
	if err != nil {
		return nil, catalogue.Explain(err)
	}
	defer os.RemoveAll(dir)
	d := delivery{dir: dir, sent: filepath.Join(dir, "sent")}
	if err = d.unpack(u, l.MaxUpload()); err == nil {
		err = d.sort()
	}
	if errors.Is(err, unpack.ErrTooLarge) {
		return nil, l.tooLarge()
	} else if _, isFault := errors.AsType[unpack.Fault](err); isFault {
		return nil, Refusal(err.Error())
	} else if err != nil {
		return nil, catalogue.Explain(err)
	}
	listed, err := l.list(&d, u)
	return listed, catalogue.Explain(err)
}

// A delivery is an upload in its workspace.
type delivery struct {
	dir, sent string
	files     map[string]unpack.File // in the folder sent

	parcels     []*parcel
	experiments []Experiment // one for each parcel
}

func (d *delivery) unpack(u Upload, most int64) error {
	if err := os.Mkdir(d.sent, 0o700); err != nil {
		return err
	}
	folder, err := unpack.Into(d.sent, unpack.Limits{Bytes: most, Entries: maxEntries})
	if err != nil {
		return err
	}
	defer folder.Close()
	for d.files = folder.Files; ; {
		name, content, err := u.Next()
		if err == io.EOF { //nolint:errorlint // one that is wrapped stands for an upload that was cut short
			return nil
		} else if _, explained := errors.AsType[Refusal](err); explained {
			return err
		} else if err != nil {
			return refuse("the upload is damaged or cut short (%v)", err)
		}
		if err := folder.Add(name, content); err != nil {
			return err
		}
	}
}

// sort finds the experiments, checks each, and makes it a parcel.
func (d *delivery) sort() error {
	s := scan{deeper: maxDepth}
	if err := s.path(d.sent); errors.Is(err, errTooMany) {
		return unpack.ErrTooLarge
	}
	if names := slices.Sorted(maps.Keys(d.files)); len(s.finds) == 0 && len(names) == 1 {
		only := filepath.Join(d.sent, names[0])
		s.file(filepath.Dir(only), filepath.Base(only)) // its content may tell what its name does not
	} else if len(s.finds) == 0 {
		return Refusal("the upload holds no experiment; send a .cubex or .cube file, a folder with a profile or an OTF2 " +
			"trace, or a .tar.gz or .zip of one")
	}
	for _, f := range s.finds {
		var summary Summary
		if err := guarded(func() (err error) { summary, err = f.check(); return err }); err != nil {
			return Refusal(strings.NewReplacer(d.sent+string(filepath.Separator), "", d.sent, "the upload").Replace(err.Error()))
		}
		e := Experiment{Title: clip(f.title(), MaxName), Origin: Uploaded, listed: true}
		if f.path == d.sent {
			e.Title = cmp.Or(summary.Application, "experiment")
		}
		p, err := d.pack(f)
		if err != nil {
			return err
		}
		e.place, e.Bytes = p.hashAndSize()
		e.contents, e.Date = f.contents, p.date()
		e.adopt(summary)
		d.parcels, d.experiments = append(d.parcels, p), append(d.experiments, e)
	}
	return nil
}

// check opens each report and the trace.
func (f *find) check() (Summary, error) {
	for _, name := range f.Reports {
		if f.Growing || len(f.Reports) == 1 {
			break // the summary opens it
		}
		e, err := load.Open(filepath.Join(f.dir, name))
		if err != nil {
			return Summary{}, err
		}
		_ = e.Close() // it was only read
	}
	if anchor := filepath.Join(f.dir, f.Trace); f.Trace != "" {
		if _, err := os.Stat(otf2.Folder(anchor)); err != nil {
			return Summary{}, fmt.Errorf("%s: the trace lacks its folder of events; send the whole directory", anchor)
		}
		if _, err := otf2.Open(anchor); err != nil {
			return Summary{}, load.Plain(err)
		}
	}
	return f.summarize(f.dir)
}

// pack moves the files of a find to a folder of their own, and leaves its contents as they are there.
func (d *delivery) pack(f *find) (*parcel, error) {
	p := &parcel{dir: filepath.Join(d.dir, strconv.Itoa(len(d.parcels))), files: map[string]unpack.File{}}
	if err := os.Mkdir(p.dir, 0o700); err != nil {
		return nil, err
	}
	if f.Growing { // a job that was killed left its pieces
		e, err := load.Open(f.dir)
		if err != nil {
			return nil, err
		}
		defer e.Close()
		if p, err = parcelOf(p.dir, e); err != nil {
			return nil, err
		}
	}
	rest := *f
	if f.Growing {
		rest.Growing, rest.Reports, f.Growing = false, nil, false
	}
	names, err := rest.files()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		stored := name
		if f.path != f.dir && filepath.Ext(name) == ".cubex" { // so that another name is no other content
			stored, f.Reports = result.Profile, []string{result.Profile}
		}
		if err := d.move(filepath.Join(f.dir, name), p, stored); err != nil {
			return nil, err
		}
	}
	if f.Trace != "" {
		f.TraceVersion = "uploaded"
	}
	return p, p.flush()
}

func (d *delivery) move(path string, p *parcel, name string) error {
	sentAs, _ := filepath.Rel(d.sent, path) // it was found there
	p.files[filepath.ToSlash(name)] = d.files[filepath.ToSlash(sentAs)]
	if err := os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o700); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(p.dir, name))
}

func (l *Library) list(d *delivery, u Upload) (listed []*Experiment, err error) {
	if u.Edit.Name != nil && len(d.experiments) > 1 {
		return nil, refuse("the upload holds %d experiments, which cannot all have one name", len(d.experiments))
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	kept := l.All()
	for i := range d.experiments {
		e := &d.experiments[i]
		if u.Edit.Name != nil {
			e.Title, _ = tidy("a name", *u.Edit.Name, MaxName) // it has been checked
		}
		e.ID, e.Owner, e.sender = Identify(e.Title, rand.Text()), u.Sender.Name, u.Sender.ID
		isEarlier := func(other *Experiment) bool {
			return other.place == e.place && other.Title == e.Title && other.sender == e.sender
		}
		if at := slices.IndexFunc(kept, isEarlier); at >= 0 {
			*e = *kept[at]
		}
		if err := u.Edit.apply(e); err != nil {
			return nil, err
		}
	}
	if err := l.commit(d.parcels, d.experiments); err != nil {
		return nil, err
	}
	for _, e := range d.experiments {
		listed = append(listed, l.get(e.ID))
	}
	return listed, nil
}
