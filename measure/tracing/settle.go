package tracing

import "cubist/measure/otf2"

// settleRounds bounds the chain of hosts that can push each other on. Clocks that need more are taken to have no order.
const settleRounds = 32

type meetingKey struct {
	world  *world
	number uint32
}

// settle shifts each clock by the least that puts the meetings of all hosts in order, and reports whether that can be
// done. Each clock follows only the reference, so two can be in order with that and not with each other.
func settle(members []*member, reference *clock) bool {
	shifts := map[*clock]otf2.Time{}
	for range settleRounds {
		entered := map[meetingKey]otf2.Time{} // by the last to come
		for _, m := range members {
			for _, meeting := range m.Meetings {
				key, own := meetingKey{m.world, meeting.Number}, m.clock.correct(meeting.Enter)+shifts[m.clock]
				if others, ok := entered[key]; !ok || own > others {
					entered[key] = own
				}
			}
		}
		inOrder := true
		for _, m := range members {
			for _, meeting := range m.Meetings {
				if needed := entered[meetingKey{m.world, meeting.Number}] - m.clock.correct(meeting.Leave); needed > shifts[m.clock] {
					shifts[m.clock], inOrder = needed, false
				}
			}
		}
		if inOrder {
			applyShifts(members, shifts, reference)
			return true
		}
	}
	return false
}

// applyShifts leaves the reference where it is, and moves the others that much less.
func applyShifts(members []*member, shifts map[*clock]otf2.Time, reference *clock) {
	moved := map[*clock]bool{nil: true} // a missing rank has no clock
	for _, m := range members {
		if !moved[m.clock] {
			moved[m.clock] = true
			for i := range m.clock.offsets {
				m.clock.offsets[i].Offset += shifts[m.clock] - shifts[reference]
			}
		}
	}
}
