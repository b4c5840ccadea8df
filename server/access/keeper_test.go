package access

import (
	"testing"
	"testing/synctest"
	"time"

	"cubist/server/catalogue"
)

func TestAKeyThatExpiresEndsItsVisits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := catalogue.Open("")
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		keeper, err := Open(db, "root")
		if err != nil {
			t.Fatal(err)
		}
		start, link := time.Now(), Key{Kind: Link, Maker: OwnerID, Expires: catalogue.At(time.Now().Add(time.Hour))}
		_, secret, err := keeper.Issue(link)
		if err != nil {
			t.Fatal(err)
		}
		visit, release := keeper.Try(Link, secret).Bind(t.Context())
		defer release()
		if <-visit.Done(); time.Since(start) != time.Hour {
			t.Errorf("the visit ended after %v", time.Since(start))
		}
		if keeper.Try(Link, secret) != nil || len(keeper.Keys(Link, keeper.Owner().Visitor())) > 0 {
			t.Error("the link still works, or is listed")
		}
		if _, _, err := keeper.Issue(Key{Kind: Link, Maker: OwnerID}); err != nil {
			t.Fatal(err)
		}
		if count, err := db.One(catalogue.Single[int], `SELECT COUNT(*) FROM access_keys`); count != 1 {
			t.Errorf("%d keys are stored, %v", count, err)
		}
	})
}
