package library

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/report"
	"cubist/cube/text"
	"cubist/measure/otf2"
)

// A Summary is what the catalogue keeps of a profile, so that listing opens none.
type Summary struct {
	Application string    `json:"application,omitzero"`
	Started     time.Time `json:"started,omitzero"`
	Processes   int       `json:"processes,omitzero"`
	Locations   int       `json:"locations,omitzero"`
	Shape       string    `json:"shape,omitzero"` // as in "64 processes × 4 threads"

	Seconds      float64 `json:"seconds,omitzero"`      // the time of the location that has the most
	TotalSeconds float64 `json:"totalSeconds,omitzero"` // of all locations
	MPIShare     float64 `json:"mpiShare,omitzero"`     // of that total
	HotSpot      string  `json:"hotSpot,omitzero"`      // the region with the most time of its own
	HotShare     float64 `json:"hotShare,omitzero"`

	Metadata map[string]string `json:"metadata,omitempty"`
	Problem  string            `json:"problem,omitzero"` // why the profile cannot be read
}

// Limits of a summary's text, in bytes. The summaries of all experiments are in memory.
const (
	maxValue    = 500
	maxMetadata = 8 << 10
)

func summarize(e *cube.Experiment) (s Summary, err error) {
	s.Processes, _ = e.System.Groups()
	s.Locations, s.Shape = len(e.System.Locations), report.Size(e)
	s.addMetadata(e.Attrs)
	s.Application = clip(programOf(e), MaxName)
	s.Started, _ = time.Parse(time.RFC3339, cmp.Or(e.Attrs.Get("Started"), e.Attrs.Get("Local Time"))) // few formats tell
	return s, s.addTimes(e)
}

func (s *Summary) addMetadata(attrs cube.Attrs) {
	s.Metadata = map[string]string{}
	room := maxMetadata
	for _, attr := range attrs {
		key, value := clip(attr.Key, MaxName), clip(attr.Value, maxValue)
		if size := len(key) + len(value); size <= room && value != "" {
			s.Metadata[key], room = value, room-size
		}
	}
}

func (s *Summary) addTimes(e *cube.Experiment) error {
	id := e.Metrics.Find("time")
	if id == cube.None { // CUBE3 numbers its metrics' names
		id = cube.ID(slices.IndexFunc(e.Metrics.List, func(m *cube.Metric) bool { return m.Title == "Time" && m.Unit == "sec" }))
	}
	if id == cube.None || e.Calls.Tasks == 0 {
		return nil
	}
	selection := e.Select(e.Metrics.Whole(id))
	byCall, err := e.ByCall(selection)
	if err != nil || !byCall.Additive() {
		return err
	}
	byLocation, err := e.ByLocation(selection)
	if err != nil {
		return err
	}
	total := byCall.Total(selection.Calls).At(0)
	if !(total > 0) || math.IsInf(total, 0) {
		return nil
	}
	s.Seconds, s.TotalSeconds = finite(slices.Max(byLocation.Numbers())), total
	byRegion, inMPI := make([]float64, len(e.Regions)), 0.0
	for call, seconds := range byCall.Numbers()[:e.Calls.Tasks] {
		byRegion[e.Calls.Region[call]] += seconds
	}
	for region, seconds := range byRegion {
		if strings.HasPrefix(e.Regions[region].Name, "MPI_") {
			inMPI += seconds
		}
	}
	// Shares of a difference would mislead.
	if most := slices.Max(byRegion); slices.Min(byRegion) >= -total/100 {
		s.HotSpot = clip(names.Short(e.Regions[slices.Index(byRegion, most)].Name), MaxName)
		s.MPIShare, s.HotShare = finite(inMPI/total), finite(most/total)
	}
	return nil
}

func summarizeTrace(t *otf2.Trace) Summary {
	s := Summary{
		Started: t.Clock.Date, Processes: len(t.Processes), Locations: len(t.Locations),
		Seconds: finite(t.Clock.Seconds(t.Clock.End - t.Clock.Start)), Shape: text.Count(len(t.Processes), "process", "processes"),
	}
	if s.Locations != s.Processes {
		s.Shape += ", " + text.Count(s.Locations, "location", "locations")
	}
	if year := s.Started.Year(); year < 1971 || year > 9999 {
		s.Started = time.Time{}
	}
	s.addMetadata(cube.Attrs{{Key: "Creator", Value: t.Creator}, {Key: "Description", Value: t.Description}})
	return s
}

func finite(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return v
}

// clip returns valid text of at most so many bytes, without the zero bytes that PostgreSQL refuses.
func clip(s string, bytes int) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s[:min(len(s), bytes)], ""), "\x00", "")
}

// programOf returns the name of the measured program, or "" if the profile does not tell.
func programOf(e *cube.Experiment) string {
	command, _, _ := strings.Cut(cmp.Or(e.Attrs.Get("Executable"), e.Attrs.Get("Command")), " ")
	if command == "" && e.Calls.Len() > 0 {
		// Since version 6, Score-P names the root after the program.
		if root := e.Regions[e.Calls.Region[0]]; root.Role == "artificial" && root.Name != strings.ToUpper(root.Name) {
			command = root.Name
		}
	}
	if command == "" {
		return ""
	}
	return path.Base(command)
}

var leadingWord = regexp.MustCompile(`^(?:scorep[_-]|epik_|cubist[_-])?(\pL(?:[\pL\pN]*\pL)?)`)

// applicationIn guesses the program from the name of an experiment, such as scorep_bt_64_sum or lulesh.p27.
func applicationIn(title string) string {
	if match := leadingWord.FindStringSubmatch(title); match != nil {
		return match[1]
	}
	return "other"
}
