package lanes

import (
	"math"
	"slices"
	"strings"

	"cubist/cube/text"
	"cubist/views/picture"
	"cubist/views/view"
)

// matrixCanvas fits the panel at the side.
var matrixCanvas = picture.Canvas{Width: 340, Height: 372}

// Traffic sums up the messages that one run sends.
type Traffic struct {
	Total  string
	Matrix *picture.Picture // nil if there are none
	Sizes  []Size
}

// A Size is a bar of the histogram of messages.
type Size struct {
	Title    string
	Messages int64
	Share    float64 // of the longest bar
}

func (s *Scene) addTraffic(d *Details, within view.Interval) {
	d.Empty = "No message is sent here."
	for _, r := range s.Runs {
		t := s.traffic(r, within)
		if d.Traffic = append(d.Traffic, t); t.Matrix != nil {
			d.Empty = ""
		}
	}
}

func (s *Scene) traffic(r *Run, within view.Interval) (t Traffic) {
	sums := r.Traffic(s.part(r, within))
	var messages, bytes int64
	for _, flow := range sums.Flows {
		messages, bytes = messages+flow.Messages, bytes+flow.Bytes
	}
	if t.Total = text.Count(int(messages), "message", "messages") + ", " + text.Readable(float64(bytes), "B").String(); messages == 0 {
		return t
	}
	canvas := matrixCanvas
	if canvas.Theme = picture.Light; s.Dark {
		canvas.Theme = picture.Dark
	}
	matrix := picture.NewMatrix(len(r.Processes), canvas)
	matrix.Add(sums.Flows, 1)
	t.Matrix = matrix.Draw(canvas, false, nil, nil)
	bottom := 0.0
	for _, mark := range t.Matrix.Marks {
		bottom = max(bottom, mark.Y+mark.H)
	}
	t.Matrix.Height = math.Ceil(bottom) + 6
	for n, count := range sums.Sizes {
		if count > 0 {
			t.Sizes = append(t.Sizes, Size{sizeTitle(n), count, float64(count) / float64(slices.Max(sums.Sizes[:]))})
		}
	}
	return t
}

// sizeTitle names the sizes from 2ⁿ⁻¹ up to 2ⁿ bytes.
func sizeTitle(n int) string {
	if n <= 1 {
		return []string{"empty", "1 B"}[n]
	}
	power := func(n int) string {
		return text.Whole(1<<(n%10)) + " " + []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}[n/10]
	}
	return power(n-1) + " to under " + power(n)
}

// MatrixTip describes a point of a run's matrix.
func (s *Scene) MatrixTip(run, x, y int) []string {
	if run < len(s.Runs) {
		if matrix := s.traffic(s.Runs[run], s.summed()).Matrix; matrix != nil {
			return slices.DeleteFunc(strings.Split(matrix.Tip(float64(x), float64(y)), "\n"), func(line string) bool { return line == "" })
		}
	}
	return nil
}
