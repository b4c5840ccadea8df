package access

import (
	"errors"
	"log/slog"
	"testing"

	"cubist/server/catalogue"
	"cubist/server/catalogue/postgrestest"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	postgrestest.RunOnBoth(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUnansweredRemovalEndsOnlyThatPersonsVisits(t *testing.T) {
	line := postgrestest.NewLine(t, postgrestest.Only(t))
	address, err := catalogue.ParseAddress(line.URL)
	must(t, err)
	db, err := catalogue.OpenAt(t.TempDir(), address)
	must(t, err)
	defer db.Close()
	keeper, err := Open(db, "root")
	must(t, err)
	join := func(name string) *Pass {
		_, invitation, err := keeper.Issue(Key{Kind: Invitation, Maker: OwnerID, Role: Editor})
		must(t, err)
		session, err := keeper.Accept(invitation, name)
		must(t, err)
		return keeper.Try(Session, session)
	}
	stays, goes := join("Ada"), join("Eve")
	line.BreakAtCommit(true)
	if err := keeper.Remove(goes.Person.ID); !errors.Is(err, catalogue.ErrUncertain) {
		t.Fatal(err)
	}
	line.Down.Store(false)
	postgrestest.Await(t, func() bool { return db.Available() == nil })
	for i := range stays.while {
		if stays.while[i].Err() != nil || goes.while[i].Err() == nil || len(keeper.People()) != 2 {
			t.Errorf("the people are %v, and their visits %v and %v", keeper.People(), stays.while[i].Err(), goes.while[i].Err())
		}
	}
}
