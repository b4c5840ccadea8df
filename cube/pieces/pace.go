package pieces

import "time"

// QuickestPace is the time between two states of a piece of a small run. It bounds what a kill of the whole job loses.
const QuickestPace = 400 * time.Millisecond

// A Pace is how often a piece is sent to a server, and saved to its file.
type Pace struct{ Send, Save time.Duration }

// Pace slows down in proportion to the job, so that all its nodes together ask about the same of a server or a file
// system however many they are. Each node takes the others to be like itself, and so none has to be asked.
func (p *Piece) Pace() Pace {
	const (
		perRank, perCell = 10e-6, 40e-9 // seconds; a cell is a call path of a thread
		slowest          = time.Minute
		savingFactor     = 5 // a file system is shared with everyone's jobs
	)
	ranks := float64(Run{p}.Ranks())
	cells := float64(len(p.Calls)) * float64(p.columns.count()) * ranks / float64(max(1, len(p.Processes)))
	pause := time.Duration(min(slowest.Seconds(), max(perRank*ranks, perCell*cells)) * float64(time.Second))
	return Pace{max(QuickestPace, pause), min(slowest, max(QuickestPace, savingFactor*pause))}
}
