// Package together knows who is looking at what, and tells each of them about the others.
package together

import (
	"context"
	"slices"
	"sync"
	"time"

	"cubist/server/catalogue"
)

// Listed is how many of the others a viewer is told about by name.
const Listed = 24

// Whereabouts is what a viewer's page says of itself.
type Whereabouts struct {
	Page      string `json:"page"`  // its address, relative to a visitor's home
	Title     string `json:"title"` // what it selects, in a few words
	Rows      []Row  `json:"rows"`  // the same, as rows of its trees
	Following string `json:"following"`
}

// A Row is an element of a page. Another page has the same one if it has both that ID and that name.
type Row struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Person is one browser tab in a room.
type Person struct {
	ID, Name string
	Whereabouts
}

// A Hall has a room for each subject that somebody looks at. Its zero value is empty, and it is safe for concurrent use.
type Hall struct {
	mutex sync.Mutex
	rooms map[string][]*Seat // in the order of arrival
}

// A Seat is a person's place in a room. Whatever happens there merges into the seat's next news, so a slow viewer holds
// nobody up, and nothing piles up for them.
type Seat struct {
	hall   *Hall
	room   string
	person Person

	notes             Notes // nil unless they have changed
	pressed           bool  // news of people cannot wait
	urgent, leisurely chan struct{}
	quietUntil        time.Time
}

// Notes reads those of a room. All who hear of one change share one reading.
type Notes func() ([]catalogue.Note, error)

// News is a room as one seat sees it.
type News struct {
	Self     Person
	Others   []Person // the first [Listed], and whoever is followed
	Unlisted int
	People   bool  // the above are set
	Notes    Notes // nil unless they have changed
}

// Enter gives a person a seat.
func (h *Hall) Enter(room string, person Person, notes Notes) *Seat {
	s := &Seat{hall: h, room: room, person: person, notes: notes}
	s.urgent, s.leisurely = make(chan struct{}, 1), make(chan struct{}, 1)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.rooms == nil {
		h.rooms = map[string][]*Seat{}
	}
	h.rooms[room] = append(h.rooms[room], s)
	s.press()
	s.tellOthers()
	return s
}

// NotesChanged tells everyone in a room.
func (h *Hall) NotesChanged(room string, notes Notes) {
	notes = sync.OnceValues(notes)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, s := range h.rooms[room] {
		s.notes = notes
		signal(s.urgent)
	}
}

// Offer gives one seat the notes anew.
func (s *Seat) Offer(notes Notes) {
	s.hall.mutex.Lock()
	defer s.hall.mutex.Unlock()
	s.notes = notes
	signal(s.urgent)
}

// Move takes note of where the seat's person is now, and under what name.
func (s *Seat) Move(name string, to Whereabouts) {
	s.hall.mutex.Lock()
	defer s.hall.mutex.Unlock()
	if to.Following != s.person.Following {
		s.press()
	}
	s.person.Name, s.person.Whereabouts = name, to
	s.tellOthers()
}

// Leave gives the seat up.
func (s *Seat) Leave() {
	h := s.hall
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.rooms[s.room] = slices.DeleteFunc(h.rooms[s.room], func(other *Seat) bool { return other == s }); len(h.rooms[s.room]) == 0 {
		delete(h.rooms, s.room)
	}
	s.tellOthers()
}

func (s *Seat) tellOthers() {
	for _, other := range s.hall.rooms[s.room] {
		if other.person.Following == s.person.ID {
			other.press()
		} else if other != s {
			signal(other.leisurely)
		}
	}
}

func (s *Seat) press() {
	s.pressed = true
	signal(s.urgent)
}

func signal(slot chan struct{}) {
	select {
	case slot <- struct{}{}:
	default:
	}
}

// Next waits for news, and reports false if the context ends first. Notes and the moves of whoever is followed come at
// once. The rest comes less often the fuller the room is, or its traffic would grow with the square of its size.
func (s *Seat) Next(ctx context.Context) (News, bool) {
	const pausePerPerson = 10 * time.Millisecond
	var due <-chan time.Time
	moved := false
	for waiting, leisurely := true, s.leisurely; waiting; {
		select {
		case <-ctx.Done():
			return News{}, false
		case <-leisurely:
			moved, leisurely, due = true, nil, time.After(time.Until(s.quietUntil))
		case <-due:
			waiting = false
		case <-s.urgent:
			waiting = false
		}
	}
	s.hall.mutex.Lock()
	defer s.hall.mutex.Unlock()
	news, seats := News{Self: s.person, Notes: s.notes}, s.hall.rooms[s.room]
	news.People = s.pressed || moved && !time.Now().Before(s.quietUntil)
	if s.notes, s.pressed = nil, false; !news.People {
		if moved {
			signal(s.leisurely)
		}
		return news, true
	}
	for _, other := range seats {
		switch {
		case other == s:
		case len(news.Others) < Listed || other.person.ID == s.person.Following:
			news.Others = append(news.Others, other.person)
		default:
			news.Unlisted++
		}
	}
	s.quietUntil = time.Now().Add(time.Duration(len(seats)) * pausePerPerson)
	return news, true
}
