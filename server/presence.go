package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/server/together"
	"cubist/views"
)

func init() { features = append(features, presenceRoutes) }

func presenceRoutes(s *Server) []route {
	return []route{{"GET /together", access.Look, s.withSubject(s.presence)}}
}

// A sighting is the one message of the presence socket: where its page is now.
type sighting struct {
	together.Whereabouts
	Nickname string `json:"nickname"` // that a guest has chosen
}

// presence serves GET {home}together?run=…&tab=…, the socket that tells a page of other viewers and of notes.
func (s *Server) presence(w http.ResponseWriter, r *http.Request, subject catalogue.Subject) {
	s.overSocket(w, r, func(ctx context.Context, conn *websocket.Conn) { s.attend(ctx, conn, subject, r.FormValue("tab")) })
}

func (s *Server) attend(ctx context.Context, conn *websocket.Conn, subject catalogue.Subject, tab string) {
	// A tab keeps its ID from page to page, so that it can be followed there. Nobody else can take it.
	visitor := access.Of(ctx)
	id := sha256.Sum256([]byte(visitor.ID + "\x00" + tab))
	seat := s.state[together.Hall]().Enter(string(subject), together.Person{
		ID: hex.EncodeToString(id[:8]), Name: nameOf(visitor, ""),
	}, s.notesOn(subject))
	defer seat.Leave()
	go func() {
		defer conn.Close()
		updater := new(views.CompanyUpdater)
		for news, ok := seat.Next(ctx); ok; news, ok = seat.Next(ctx) {
			if sendNews(ctx, conn, updater, s.postponingNotes(ctx, seat, subject, news)) != nil {
				return
			}
		}
	}()
	for {
		var seen sighting
		if _, data, err := conn.ReadMessage(); err != nil || json.Unmarshal(data, &seen, lenient) != nil {
			return
		}
		seat.Move(nameOf(visitor, seen.Nickname), modest(seen.Whereabouts))
	}
}

// postponingNotes leaves the notes out of some news while the database is away, and offers them once it is back.
func (s *Server) postponingNotes(ctx context.Context, seat *together.Seat, subject catalogue.Subject, news together.News) together.News {
	if news.Notes == nil || !access.Of(ctx).SeesNotes() {
		return news
	}
	news.Notes = sync.OnceValues(news.Notes)
	if _, err := news.Notes(); errors.Is(err, catalogue.ErrUnavailable) {
		news.Notes = nil
		go func() {
			for ctx.Err() == nil && errors.Is(s.config.Catalogue.Available(), catalogue.ErrUnavailable) {
				time.Sleep(time.Second)
			}
			seat.Offer(s.notesOn(subject))
		}()
	}
	return news
}

// nameOf keeps a guest from passing for a member.
func nameOf(visitor *access.Visitor, nickname string) string {
	const longest = 40
	if visitor.Role != access.Guest {
		return cmp.Or(visitor.Name, "Owner")
	}
	if nickname = strings.TrimSpace(shorten(nickname, longest)); nickname == "" {
		return "Guest"
	}
	return nickname + " (guest)"
}

// modest cuts down what a page says of itself, since it goes on to everyone in the room.
func modest(at together.Whereabouts) together.Whereabouts {
	const mostRows, longest = 6, 700
	if at.Title, at.Rows = shorten(at.Title, longest), at.Rows[:min(mostRows, len(at.Rows))]; checkPage(at.Page) != nil {
		at.Page = ""
	}
	for i, row := range at.Rows {
		at.Rows[i] = together.Row{ID: shorten(row.ID, longest), Name: shorten(row.Name, longest)}
	}
	return at
}

func shorten(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(bytes, len(text))], "")
}

func sendNews(ctx context.Context, conn *websocket.Conn, updater *views.CompanyUpdater, news together.News) error {
	visitor := access.Of(ctx)
	company := views.Company{Moved: news.People, Unlisted: news.Unlisted}
	for _, other := range news.Others {
		colleague := views.Colleague{
			ID: other.ID, Name: other.Name, Title: visitor.Reveal.Text(other.Title),
			Followed: other.ID == news.Self.Following, Follows: other.Following == news.Self.ID,
		}
		if mayVisit(visitor, other.Page) {
			colleague.Page = other.Page
		}
		for _, row := range other.Rows {
			colleague.Rows = append(colleague.Rows, [2]string{row.ID, visitor.Reveal.Text(row.Name)})
		}
		company.Colleagues = append(company.Colleagues, colleague)
	}
	if news.Notes != nil {
		threads, err := threadsOf(visitor, news.Notes)
		if err != nil {
			return err
		}
		company.Threads = &threads
	}
	update, err := updater.Update(ctx, company)
	if err != nil {
		return err
	}
	data, err := json.Marshal(update, lenient)
	if err != nil {
		return err
	}
	if err := conn.SetWriteDeadline(time.Now().Add(writeWait)); err != nil {
		return err
	}
	// A note goes to everyone at once, and setting a compressor up takes longer than sending a few packets.
	conn.EnableWriteCompression(len(data) > 8<<10)
	return conn.WriteMessage(websocket.TextMessage, data)
}
