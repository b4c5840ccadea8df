package together

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"cubist/server/catalogue"
)

func noNotes() ([]catalogue.Note, error) { return nil, nil }

// next returns a seat's news and how long they took, or fails if there are none for a minute.
func next(t *testing.T, s *Seat) (News, time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	start := time.Now()
	news, ok := s.Next(ctx)
	if !ok {
		t.Fatal("there is no news")
	}
	return news, time.Since(start)
}

func TestInACrowdOnlyNotesAndTheFollowedComeAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hall Hall
		var seats []*Seat
		for i := range 200 {
			seats = append(seats, hall.Enter("run", Person{ID: strconv.Itoa(i)}, noNotes))
		}
		hall.Enter("another run", Person{ID: "elsewhere"}, noNotes)
		viewer, leader, bystander := seats[0], seats[150], seats[1]
		viewer.Move("Viewer", Whereabouts{Following: "150"})
		if news, _ := next(t, viewer); len(news.Others) != Listed+1 || news.Unlisted != 199-Listed-1 || news.Notes == nil {
			t.Errorf("%d listed, %d not, notes %t", len(news.Others), news.Unlisted, news.Notes != nil)
		}

		leader.Move("Leader", Whereabouts{Page: "first"})
		leader.Move("Leader", Whereabouts{Page: "second"})
		if news, took := next(t, viewer); took != 0 || news.Others[Listed].Page != "second" || news.Notes != nil {
			t.Errorf("the leader is at %q after %v", news.Others[Listed].Page, took)
		}
		bystander.Move("Bystander", Whereabouts{Title: "main"})
		hall.NotesChanged("run", noNotes)
		if news, took := next(t, viewer); took != 0 || news.Notes == nil || news.People {
			t.Errorf("%+v after %v", news, took)
		}
		if news, took := next(t, viewer); took != 2*time.Second || news.Others[0].Title != "main" {
			t.Errorf("a bystander is at %q after %v", news.Others[0].Title, took)
		}
	})
}

func TestLeavingTellsTheOthersAndEmptiesTheHall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hall Hall
		stays, goes := hall.Enter("run", Person{ID: "stays"}, noNotes), hall.Enter("run", Person{ID: "goes"}, noNotes)
		next(t, stays)
		goes.Leave()
		if news, _ := next(t, stays); news.Others != nil {
			t.Errorf("still there: %v", news.Others)
		}
		if stays.Leave(); len(hall.rooms) != 0 {
			t.Errorf("rooms are left: %v", hall.rooms)
		}
	})
}
