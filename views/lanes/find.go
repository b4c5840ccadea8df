package lanes

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/views/view"
)

// Next returns the query that picks the next visit of what is sought, or with a step of -1 the one before. It starts
// from the visit that is picked, or else from the edge of the zoom, and goes round at the end. It returns "" if there
// is none.
func (s *Scene) Next(ctx context.Context, step int) (string, error) {
	run, shown := 0, s.shown()
	after := timeline.Visit{From: timeline.Time(s.Runs[0].ticks(shown.From)), Location: otf2.None}
	if step < 0 {
		after.From = timeline.Time(s.Runs[0].ticks(shown.To)) + 1
	}
	if _, v, found := s.picked(); found {
		run, after = s.Pick.Run, v
	}
	for range len(s.Runs) + 1 {
		r := s.Runs[run]
		if v, found, err := r.Find(ctx, r.sought(s.Find), after, step); err != nil {
			return "", err
		} else if found {
			return s.reveal(run, v), nil
		}
		run, after = (run+1)%len(s.Runs), timeline.Visit{From: timeline.Time(-step) * (math.MaxInt64 / 2)}
	}
	return "", nil
}

// reveal returns the query that picks a visit, with as little change to the zoom as lets it be seen.
func (s *Scene) reveal(run int, v timeline.Visit) string {
	const smallest, usual = 100, 12 // how many times a visit fits into the zoom
	r, shown := s.Runs[run], s.shown()
	own, length := r.interval(v.From, max(v.To, v.From+1)), shown.To-shown.From
	changes := []string{"visit", s.pickOf(run, v).String()}
	if need := own.To - own.From; need*smallest < length || own.From < shown.From || own.To > shown.To {
		if need*smallest < length {
			length = need * usual
		}
		middle, half := (own.From+own.To)/2, max(length, 1.2*need)/2
		changes = append(changes, "zoom", view.Interval{From: middle - half, To: middle + half}.String())
	}
	const readable = 64
	if first, last := s.rows(r); v.Location < first || v.Location >= last || last-first > readable {
		count := min(last-first, readable)
		first = max(0, min(v.Location-count/2, otf2.LocationID(len(r.Locations))-count))
		changes = append(changes, "rows", fmt.Sprintf("%d,%d", first, first+count-1))
	}
	return s.With(changes...)
}

// Aligned returns the query that shifts the second trace, so that the call that is picked starts together with the
// nearest call of that function in the other trace. It returns "" if there is none.
func (s *Scene) Aligned(ctx context.Context) (string, error) {
	r, picked, found := s.picked()
	if !found || len(s.Runs) < 2 {
		return "", nil
	}
	other, start := s.Runs[1-s.Pick.Run], r.seconds(picked.From)
	sought, gap := other.sought(r.name(picked.Region)), math.Inf(1)
	for _, step := range []int{-1, 1} {
		v, found, err := other.Find(ctx, sought, timeline.Visit{From: timeline.Time(other.ticks(start)), Location: otf2.None}, step)
		if err != nil {
			return "", err
		}
		if own := start - other.seconds(v.From); found && math.Abs(own) < math.Abs(gap) {
			gap = own
		}
	}
	if math.IsInf(gap, 0) {
		return "", nil
	}
	pick := *s.Pick
	if pick.Run == 1 {
		gap = -gap
		pick.Time += gap
	}
	return s.With("shift", strconv.FormatFloat(s.Shift+gap, 'f', -1, 64), "visit", pick.String()), nil
}
