// Package relay streams a piece to a server, so that a run can be watched where no file system is shared.
//
// A stream is a websocket whose messages are the frames of one piece. Each connection starts with the whole piece,
// and the server answers each frame that it has taken with an empty message.
package relay

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// TokenVariable is where the environment has the server's token.
const TokenVariable = "CUBIST_TOKEN"

// A server takes the streams of a run, and leads viewers to it, at these paths followed by the run's ID.
const (
	StreamPath = "/stream/"
	WatchPath  = "/watch/"
)

// HomePath is followed by the secret that a server's pages lie under.
const HomePath = "/h/"

// pagePath matches what a link has after the path prefix that a proxy puts the server under.
var pagePath = regexp.MustCompile(HomePath + `[\w-]{22}(/.*)?$|/*$`)

// IDPrefix starts the ID of every streamed run.
const IDPrefix = "run-"

// Reach returns the origin in the value of --server, and the token in it or else in the environment. Its error for a
// missing token ends in where to get one.
func Reach(link, tokenSource string) (origin, token string, err error) {
	if origin, token, err = ParseServer(link); err != nil {
		return "", "", fmt.Errorf("--server: %w", err)
	}
	if token = cmp.Or(token, os.Getenv(TokenVariable)); token == "" {
		return "", "", fmt.Errorf("--server: set %s to %s", TokenVariable, tokenSource)
	}
	return origin, token, nil
}

// UploadTokenSource says where a token for uploads comes from.
const UploadTokenSource = "a token from “cubist token” or the server’s People page"

// ParseServer takes the link that a server printed, or its origin, which keeps the path prefix of a server behind a
// proxy. The token is empty if the link has none.
func ParseServer(link string) (origin, token string, err error) {
	if !strings.Contains(link, "://") {
		link = "http://" + link
	}
	u, err := url.Parse(link)
	if err != nil || u.Hostname() == "" || u.Host == "unix:" || u.Scheme != "http" && u.Scheme != "https" {
		// The link is not repeated, since it may have a token.
		return "", "", errors.New("it takes the link that “cubist serve” printed, or its start, as in http://login1:7474")
	}
	return u.Scheme + "://" + u.Host + pagePath.ReplaceAllString(u.EscapedPath(), ""), u.Query().Get("token"), nil
}

// A Target says where a piece goes, and as part of what.
type Target struct {
	Origin, Token string
	Run           string // the same for all pieces of a run
	Title         string // of the run
	Piece         string // tells the piece from the run's others
}

func (t Target) id() string {
	const enough = 16
	return IDPrefix + t.Run[:min(enough, len(t.Run))]
}

// WatchLink returns where the run can be watched. It holds no secret, so it may go into a batch log.
func (t Target) WatchLink() string { return t.Origin + WatchPath + t.id() }

func (t Target) streamURL() string {
	query := url.Values{"title": {t.Title}, "piece": {t.Piece}}
	return "ws" + strings.TrimPrefix(t.Origin, "http") + StreamPath + t.id() + "?" + query.Encode()
}
