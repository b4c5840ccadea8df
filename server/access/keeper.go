package access

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"cubist/server/catalogue"
)

// OwnerID stands for whoever has the server's own token. The owner is an admin, and no row of the catalogue.
const OwnerID = "owner"

// ErrUnknown is the error for an ID or a secret that stands for nothing, or no longer does.
var ErrUnknown = errors.New("there is no such person, link, token or invitation")

// An Objection is an error in what was asked for.
type Objection string

func (o Objection) Error() string { return string(o) }

// A Keeper holds a server's people and keys. It is safe for concurrent use.
//
// Each change is written to the catalogue first. Requests are checked against a copy in memory, so that none waits for
// a network file system.
type Keeper struct {
	db *catalogue.DB

	changing sync.Mutex // held from checking a change until it is in memory
	mutex    sync.RWMutex
	people   map[string]*held[Person] // by ID
	keys     map[string]*held[Key]    // by hash
}

// held is a value, and a context that ends when it is changed or removed.
type held[T any] struct {
	value T
	ctx   context.Context
	end   context.CancelFunc
}

// Open reads the people and keys of a catalogue.
func Open(db *catalogue.DB, ownerName string) (*Keeper, error) {
	k := &Keeper{db: db, people: map[string]*held[Person]{}, keys: map[string]*held[Key]{}}
	k.put(k.people, OwnerID, Person{ID: OwnerID, Name: ownerName, Role: Admin})
	db.WhenBack(k.read)
	return k, k.read(db.Queries)
}

// read makes the copy in memory what the catalogue has. Visits go on unless their person or key differs.
func (k *Keeper) read(q catalogue.Queries) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	people, err := q.All((*Person).columns, `SELECT `+personColumns+` FROM people`)
	if err != nil {
		return err
	}
	keys, err := q.All((*Key).columns, `SELECT `+keyColumns+` FROM access_keys`)
	if err != nil {
		return err
	}
	k.replace(k.people, append(people, k.Owner().Person), func(p Person) string { return p.ID })
	k.replace(k.keys, keys, func(key Key) string { return key.hash })
	return nil
}

// replace makes a map hold some values. The caller holds the lock for changes, so the map stands still.
func (k *Keeper) replace[T comparable](all map[string]*held[T], values []T, idOf func(T) string) {
	wanted := map[string]bool{}
	for _, value := range values {
		id := idOf(value)
		if wanted[id] = true; all[id] == nil || all[id].value != value {
			k.put(all, id, value)
		}
	}
	k.drop(all, func(value T) bool { return !wanted[idOf(value)] })
}

func (k *Keeper) put[T any](all map[string]*held[T], id string, value T) {
	ctx, end := context.WithCancel(context.Background())
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if former := all[id]; former != nil {
		former.end()
	}
	all[id] = &held[T]{value, ctx, end}
}

func (k *Keeper) drop[T any](all map[string]*held[T], unwanted func(T) bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for id, h := range all {
		if unwanted(h.value) {
			h.end()
			delete(all, id)
		}
	}
}

// Home returns the path that the catalogue's first server proposed.
func (k *Keeper) Home(proposed string) (string, error) {
	home, err := k.db.One(catalogue.Single[string], `SELECT path FROM home`)
	if errors.Is(err, catalogue.ErrNotFound) {
		home = proposed
		_, err = k.db.Exec(`INSERT INTO home (path) VALUES ($1)`, home)
	}
	return home, err
}

// MaxName is the most characters that a name can have.
const MaxName = 100

// tidy returns a name with single spaces between its words.
func tidy(name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	if utf8.RuneCountInString(name) > MaxName {
		return "", Objection(fmt.Sprintf("a name can have at most %d characters", MaxName))
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", Objection("a name cannot have control characters")
	}
	return name, nil
}
