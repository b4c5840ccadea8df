package server

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/felixge/httpsnoop"

	"cubist/server/access"
)

// A record is what the log and the meters learn of a request. Paths, queries and headers can hold secrets, so it has
// the route's pattern in their place.
type record struct {
	route, report string
	visitor       *access.Visitor
	problem       string // why the server failed
	upgraded      bool   // to a websocket
}

type recordKey struct{}

func recordOf(r *http.Request) *record {
	if kept, ok := r.Context().Value(recordKey{}).(*record); ok {
		return kept
	}
	return new(record)
}

// recorded answers a request, and then counts and logs it.
func (s *Server) recorded(w http.ResponseWriter, r *http.Request, answer http.HandlerFunc) {
	kept, start := &record{route: "other", visitor: new(access.Visitor)}, time.Now()
	outcome, returned := httpsnoop.Metrics{Code: http.StatusOK}, false
	defer func() {
		if outcome.Duration = time.Since(start); !returned {
			outcome.Code, kept.problem = http.StatusInternalServerError, "the answer was broken off"
		} else if kept.upgraded {
			outcome.Code = http.StatusSwitchingProtocols
		}
		s.meters.requests.WithLabelValues(kept.route, strconv.Itoa(outcome.Code)).Inc()
		if !kept.upgraded {
			s.meters.seconds.WithLabelValues(kept.route).Observe(outcome.Duration.Seconds())
		}
		s.log(r, kept, outcome)
	}()
	outcome.CaptureMetrics(w, func(w http.ResponseWriter) {
		answer(w, r.WithContext(context.WithValue(r.Context(), recordKey{}, kept)))
	})
	returned = true
}

func (s *Server) log(r *http.Request, kept *record, outcome httpsnoop.Metrics) {
	level := slog.LevelInfo
	if outcome.Code >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	if s.config.Log == nil || !s.config.Log.Enabled(r.Context(), level) {
		return
	}
	fields := []slog.Attr{
		slog.String("route", kept.route), slog.Int("status", outcome.Code),
		slog.Float64("seconds", float64(outcome.Duration.Microseconds())/1e6), slog.Int64("bytes", outcome.Written),
		slog.String("from", r.RemoteAddr),
	}
	if v := kept.visitor; v.Role != access.Stranger {
		fields = append(fields, slog.String("role", string(v.Role)), slog.String("visitor", v.Name), slog.String("visitor_id", v.ID))
	}
	if kept.report != "" && kept.visitor.Role != access.Stranger && outcome.Code < http.StatusBadRequest { // so it is an ID
		fields = append(fields, slog.String("experiment", kept.report))
	}
	if level == slog.LevelError && kept.problem != "" {
		fields = append(fields, slog.String("error", kept.problem))
	}
	s.config.Log.LogAttrs(r.Context(), level, "request", fields...)
}
