package server

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"cubist/server/access"
	"cubist/views"
)

func init() {
	accessCases = append(accessCases,
		accessCase{route: "GET /api/notes", allowed: lookers, path: "/api/notes?run={id}"},
		accessCase{route: "POST /api/notes", allowed: editors, path: "/api/notes?run={id}", body: `{"text": "slow"}`},
		accessCase{route: "PATCH /api/notes/{note}", allowed: editors, body: `{"text": "slower"}`},
		accessCase{route: "DELETE /api/notes/{note}", allowed: editors},
		accessCase{route: "GET /together", allowed: lookers, path: "/together?run={id}&tab=1"},
	)
}

func (c client) write(run, body string) (note views.Note) {
	c.site.t.Helper()
	must(c.site.t, json.Unmarshal([]byte(c.expect(http.StatusCreated, "POST /api/notes?run="+run, body).body), &note))
	return note
}

// notes returns the texts of each thread, as in "first>reply second".
func (c client) notes(run string) string {
	c.site.t.Helper()
	var listed struct {
		Notes []*views.Note `json:"notes"`
	}
	must(c.site.t, json.Unmarshal([]byte(c.expect(http.StatusOK, "GET /api/notes?run="+run, "").body), &listed))
	var threads []string
	for _, note := range listed.Notes {
		thread := note.Text
		for _, reply := range note.Replies {
			thread += ">" + reply.Text
		}
		threads = append(threads, thread)
	}
	return strings.Join(threads, " ")
}

func (c client) wantNotes(run, want string) {
	c.site.t.Helper()
	if got := c.notes(run); got != want {
		c.site.t.Errorf("%s reads %q, want %q", c.name, got, want)
	}
}

func TestNotesBelongToTheExperimentAndOutliveTheServer(t *testing.T) {
	data, folder := t.TempDir(), teamFolder(t)
	s := startTeamIn(t, data, folder)
	first := s.owner.write(s.shared, fmt.Sprintf(`{"text": " a ", "page": "e/%s?metric=work", "spot": {"metric": "work"}}`, s.shared))
	reply := s.owner.write(s.sibling, fmt.Sprintf(`{"text": "b", "reply_to": %q}`, first.ID))
	s.owner.write(s.shared, fmt.Sprintf(`{"text": "c", "reply_to": %q}`, reply.ID))
	s.owner.write(s.shared, `{"text": "d"}`)
	s.owner.write(s.shared+"&run="+s.other, `{"text": "both"}`)
	s.stop()

	s = startTeamIn(t, data, folder)
	s.owner.wantNotes(s.sibling, "d a>b>c")
	s.owner.wantNotes(s.other, "")
	s.owner.wantNotes(s.other+"&run="+s.sibling, "both")
	if body := s.owner.get("/api/notes?run=" + s.shared).body; !strings.Contains(body, `?metric=work","spot":{"metric":"work"}`) {
		t.Errorf("the note has lost its view: %s", body)
	}
}

func TestOnlyItsAuthorChangesANoteAndRepliesStay(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	author, other := s.member("author", access.Editor), s.member("other", access.Editor)
	first := "/api/notes/" + author.write(s.shared, `{"text": "a"}`).ID
	reply := "/api/notes/" + other.write(s.shared, fmt.Sprintf(`{"text": "b", "reply_to": %q}`, first[len("/api/notes/"):])).ID
	other.expect(http.StatusForbidden, "PATCH "+first, `{"text": "x"}`)
	other.expect(http.StatusForbidden, "DELETE "+first, "")
	s.owner.expect(http.StatusForbidden, "PATCH "+first, `{"text": "x"}`)
	author.expect(http.StatusOK, "PATCH "+first, `{"text": "A"}`)
	other.wantNotes(s.shared, "A>b")
	author.expect(http.StatusOK, "DELETE "+first, "")
	other.wantNotes(s.shared, ">b")
	s.owner.expect(http.StatusOK, "DELETE "+reply, "")
	other.wantNotes(s.shared, "")
	author.expect(http.StatusNotFound, "DELETE "+first, "")
}

func TestANoteThatCannotBeKeptIsRefused(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	foreign := s.owner.write(s.other, `{"text": "elsewhere"}`)
	for body, status := range map[string]int{
		`{"text": " \n"}`: http.StatusBadRequest,
		`{"text": "` + strings.Repeat("é", maxNoteLength+1) + `"}`: http.StatusBadRequest,
		`{"text": "a", "page": "//example.org/"}`:                  http.StatusBadRequest,
		`{"text": "a", "reply_to": "` + foreign.ID + `"}`:          http.StatusNotFound,
	} {
		s.owner.expect(status, "POST /api/notes?run="+s.shared, body)
	}
	s.owner.wantNotes(s.shared, "")

	forgetful := startTeam(t, teamFolder(t))
	forgetful.owner.expect(http.StatusConflict, "POST /api/notes?run="+forgetful.shared, `{"text": "a"}`)
}

func TestAGuestReadsNotesOnlyWithTheTick(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	s.owner.write(s.shared, `{"text": "see /home/`+homeOwner+`/runs"}`)
	s.guest(s.owner, "e/"+s.shared, "").wantNotes(s.shared, "")
	if got := s.guest(s.owner, "e/"+s.shared, `, "reveal": {"notes": true}`).notes(s.shared); !strings.HasPrefix(got, "see ") ||
		strings.Contains(got, homeOwner) {
		t.Errorf("a guest reads %q", got)
	}
}

// awaitNews reads a presence socket until a message has some text, and returns that message.
func awaitNews(t *testing.T, conn *websocket.Conn, text string) string {
	t.Helper()
	for {
		_, data, err := conn.ReadMessage()
		if must(t, err); strings.Contains(string(data), text) {
			return string(data)
		}
	}
}

func TestAGuestIsNotLedOutOfTheLink(t *testing.T) {
	s := startTeamIn(t, t.TempDir(), teamFolder(t))
	guest := s.guest(s.owner, "e/"+s.shared, "").dial("/together?tab=1&run=" + s.shared)
	owner := s.owner.dial("/together?tab=1&run=" + s.sibling)
	must(t, guest.WriteJSON(map[string]string{"page": "e/" + s.shared, "nickname": "root"}))
	awaitNews(t, owner, "Follow root (guest)")

	must(t, owner.WriteJSON(map[string]string{"page": "e/" + s.other, "title": "work in /home/" + homeOwner + "/x"}))
	if news := awaitNews(t, guest, "work in"); strings.Contains(news, homeOwner) || strings.Contains(news, s.other) ||
		!strings.Contains(news, "disabled") {
		t.Errorf("a guest is told %s", news)
	}
}
