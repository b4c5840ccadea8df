package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"cubist/server/access"
	"cubist/server/catalogue"
	"cubist/server/together"
	"cubist/views"
	"cubist/views/explore"
	"cubist/views/view"
)

const maxNoteLength = 10_000 // characters

func init() { features = append(features, noteRoutes) }

func noteRoutes(s *Server) []route {
	s.library.WhenPurged(catalogue.Queries.DropNotes)
	return []route{
		{"GET /api/notes", access.Look, s.withSubject(s.listNotes)},
		{"POST /api/notes", access.Edit, s.withSubject(s.addNote)},
		{"PATCH /api/notes/{note}", access.Edit, s.withNote(s.editNote)},
		{"DELETE /api/notes/{note}", access.Edit, s.withNote(s.deleteNote)},
	}
}

func (s *Server) notesOn(subject catalogue.Subject) together.Notes {
	return func() ([]catalogue.Note, error) { return s.config.Catalogue.Notes(subject) }
}

// threadsOf returns the notes that a visitor may read, the newest thread first.
func threadsOf(visitor *access.Visitor, read together.Notes) (threads []*views.Note, err error) {
	if !visitor.SeesNotes() {
		return nil, nil
	}
	notes, err := read()
	byID := map[string]*views.Note{}
	for _, note := range notes {
		if byID[note.ID] = shownNote(visitor, note); note.Thread == note.ID {
			threads = append(threads, byID[note.ID])
		}
	}
	for _, note := range notes {
		if first := byID[note.Thread]; note.Thread != note.ID {
			first.Replies = append(first.Replies, byID[note.ID])
		}
	}
	slices.Reverse(threads)
	return threads, err
}

func shownNote(visitor *access.Visitor, n catalogue.Note) *views.Note {
	shown := &views.Note{
		ID: n.ID, Author: n.Author, Written: n.Written.Time, Edited: n.Edited.Time, Text: visitor.Reveal.Text(n.Text),
		Spot: n.Spot.Renamed(visitor.Reveal.Text), MayEdit: mayEditNote(visitor, n), MayDelete: mayDeleteNote(visitor, n),
	}
	if mayVisit(visitor, n.Page) {
		shown.Page = n.Page
	}
	return shown
}

func mayEditNote(visitor *access.Visitor, n catalogue.Note) bool {
	return visitor.May(access.Edit) && visitor.ID == n.AuthorID && n.Text != ""
}

func mayDeleteNote(visitor *access.Visitor, n catalogue.Note) bool {
	return mayEditNote(visitor, n) || visitor.May(access.Administer) && n.Text != ""
}

// listNotes serves GET api/notes?run=….
func (s *Server) listNotes(w http.ResponseWriter, r *http.Request, subject catalogue.Subject) {
	threads, err := threadsOf(access.Of(r.Context()), s.notesOn(subject))
	if err != nil {
		decline(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, map[string]any{"notes": threads})
}

// addNote serves POST api/notes?run=….
func (s *Server) addNote(w http.ResponseWriter, r *http.Request, subject catalogue.Subject) {
	var draft struct {
		Text    string    `json:"text"`
		ReplyTo string    `json:"reply_to"`
		Page    string    `json:"page"`
		Spot    view.Spot `json:"spot"`
	}
	if !readJSON(w, r, &draft) {
		return
	}
	text, err := noteText(draft.Text)
	if err == nil && draft.Page != "" {
		err = checkPage(draft.Page)
	}
	if err != nil {
		fail(w, r, http.StatusBadRequest, "The note was not saved", explore.Sentence(err))
		return
	}
	visitor := access.Of(r.Context())
	note := catalogue.Note{
		Subject: subject, Thread: draft.ReplyTo, AuthorID: visitor.ID, Author: nameOf(visitor, ""),
		Text: text, Page: draft.Page, Spot: draft.Spot.Renamed(storable),
	}
	s.noteChanged(w, r, http.StatusCreated, &note, s.config.Catalogue.AddNote(&note))
}

// editNote serves PATCH api/notes/{note}.
func (s *Server) editNote(w http.ResponseWriter, r *http.Request, note catalogue.Note) {
	var draft struct {
		Text string `json:"text"`
	}
	if !mayEditNote(access.Of(r.Context()), note) {
		fail(w, r, http.StatusForbidden, "The note is not yours", "Only its author can change a note.")
		return
	}
	if !readJSON(w, r, &draft) {
		return
	}
	var err error
	if note.Text, err = noteText(draft.Text); err != nil {
		fail(w, r, http.StatusBadRequest, "The note was not saved", explore.Sentence(err))
		return
	}
	s.noteChanged(w, r, http.StatusOK, &note, s.config.Catalogue.EditNote(&note))
}

// deleteNote serves DELETE api/notes/{note}.
func (s *Server) deleteNote(w http.ResponseWriter, r *http.Request, note catalogue.Note) {
	if !mayDeleteNote(access.Of(r.Context()), note) {
		fail(w, r, http.StatusForbidden, "The note is not yours", "Only its author or an admin can delete a note.")
		return
	}
	s.noteChanged(w, r, http.StatusOK, &note, s.config.Catalogue.DeleteNote(note))
}

func (s *Server) withNote(handle func(http.ResponseWriter, *http.Request, catalogue.Note)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if note, err := s.config.Catalogue.Note(r.PathValue("note")); err != nil {
			decline(w, r, err)
		} else {
			handle(w, r, note)
		}
	}
}

// noteChanged answers with the outcome of a write, and tells those who are looking.
func (s *Server) noteChanged(w http.ResponseWriter, r *http.Request, status int, note *catalogue.Note, err error) {
	if err == nil || errors.Is(err, catalogue.ErrUncertain) { // pages read them once the database is back
		s.state[together.Hall]().NotesChanged(string(note.Subject), s.notesOn(note.Subject))
	}
	if err != nil {
		decline(w, r, err)
		return
	}
	writeJSON(w, status, shownNote(access.Of(r.Context()), *note))
}

func noteText(typed string) (string, error) {
	switch text := strings.TrimSpace(storable(typed)); {
	case text == "":
		return "", errors.New("the note is empty")
	case utf8.RuneCountInString(text) > maxNoteLength:
		return "", fmt.Errorf("a note has at most %d characters", maxNoteLength)
	default:
		return text, nil
	}
}

// storable returns text that a database's text column takes.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}
