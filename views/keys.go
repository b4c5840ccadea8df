package views

import (
	"math"
	"strings"
	"time"

	"cubist/cube/redact"
	"cubist/cube/text"
)

// A Key is a share link, a token or an invitation, without its secret.
type Key struct {
	ID, Name, Role, Maker string
	Page                  Link // what a link opens
	Reveal                redact.Reveal
	SignsIn               bool // an invitation is for somebody who is a member already
	Created, Expires      time.Time
}

// A revealable is something that a link or an exported page leaves out unless it is ticked.
type revealable struct {
	Name, Title string
	Ticked      bool
}

func revealables(r redact.Reveal) []revealable {
	return []revealable{
		{"source", "Source text", r.Source}, {"commands", "Command lines", r.Commands},
		{"homes", "Home directories", r.Homes}, {"notes", "Notes", r.Notes},
	}
}

// inWords lists what is ticked, or what is not.
func inWords(all []revealable, ticked bool) string {
	var titles []string
	for _, r := range all {
		if r.Ticked == ticked {
			titles = append(titles, strings.ToLower(r.Title))
		}
	}
	return enumerate(titles)
}

func enumerate(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

func (k Key) expiry() string {
	switch hours := time.Until(k.Expires).Hours(); {
	case k.Expires.IsZero():
		return "never expires"
	case hours < 1:
		return "expires within the hour"
	case hours < 36:
		return "expires in " + text.Count(int(math.Round(hours)), "hour", "hours")
	default:
		return "expires in " + text.Count(int(math.Round(hours/24)), "day", "days")
	}
}

var roleMeanings = map[string]string{
	"uploader": "can only upload",
	"monitor":  "can only read the server’s metrics",
	"viewer":   "can see all experiments",
	"editor":   "can see, upload, change and share experiments",
	"admin":    "can do everything, and manage people",
}

func withArticle(role string) string {
	if role == "viewer" {
		return "a " + role
	}
	return "an " + role
}
