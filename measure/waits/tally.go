package waits

import (
	"fmt"
	"slices"

	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// A tally counts what the analysis has seen, and what it had to leave out.
type tally [tallySize]int64

const (
	events = iota
	messages
	meetings
	teams
	reversedMessages
	reversedMeetings
	unmatchedSends
	unmatchedReceives
	brokenMeetings
	brokenEpochs
	damagedLocations
	openRegions
	strayLeaves
	orphanedThreads
	teamlessBarriers
	switches
	largestReversal // in ticks, and the only one that is not a sum
	tallySize
)

// checkOrder counts a violation of the clock condition if something was received before it was sent.
func (t *tally) checkOrder(kind int, sent, received otf2.Time) {
	if received < sent {
		t[kind]++
		t[largestReversal] = max(t[largestReversal], sent-received)
	}
}

func (t *tally) reversals() int64 { return t[reversedMessages] + t[reversedMeetings] }

// total returns the tally of all partitions.
func (p *partition) total() (sum tally) {
	copy(sum[:], mesh.Sum(p.peer, p.tally[:largestReversal]))
	sum[largestReversal] = -p.peer.Least(-p.tally[largestReversal])
	return sum
}

func (t *tally) count(kind int, one, many string) string { return text.Count(int(t[kind]), one, many) }

func (t *tally) describeReversals(clock otf2.Clock) string {
	return fmt.Sprintf("%s and %s ran backward, by up to %s",
		t.count(reversedMessages, "message", "messages"),
		t.count(reversedMeetings, "collective operation", "collective operations"),
		text.Readable(clock.Seconds(t[largestReversal]), seconds))
}

// omissions says what is missing from the results.
func (t *tally) omissions(damage string) (remarks []string) {
	for _, o := range []struct {
		kind              int
		one, many, remark string
	}{
		{damagedLocations, "location", "locations", "%s could not be read to the end."},
		{unmatchedSends, "send", "sends", "Left out: %s that nothing receives."},
		{unmatchedReceives, "receive", "receives", "Left out: %s that nothing sends to."},
		{brokenMeetings, "collective operation", "collective operations", "Left out: waits for absent members in %s."},
		{brokenEpochs, "one-sided synchronization", "one-sided synchronizations", "Left out: %s without a partner."},
		{strayLeaves, "exit", "exits", "Left out: %s from a region that was not open."},
		{openRegions, "visit", "visits", "Closed %s that the trace leaves open."},
		{orphanedThreads, "start", "starts", "The fork is missing for %s of a thread in a team."},
		{teamlessBarriers, "visit", "visits", "Left out: %s to OpenMP barriers, as the trace does not record their teams."},
		{switches, "time", "times", "Recording was switched off or on %s; the time between counts for the open region."},
	} {
		if t[o.kind] > 0 {
			remarks = append(remarks, fmt.Sprintf(o.remark, t.count(o.kind, o.one, o.many)))
		}
	}
	if damage != "" {
		remarks = slices.Insert(remarks, min(1, len(remarks)), "The first is "+damage+".")
	}
	return remarks
}
