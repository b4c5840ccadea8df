//go:build linux && amd64 && cgo

package rings

import (
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// messageKinds has the event of each record of a message: that of a blocking call, and that of a request.
var messageKinds = [recordCommunicator][2]otf2.Kind{
	recordSend:             {otf2.MpiSend, otf2.MpiIsend},
	recordSendDone:         {otf2.MpiIsendComplete, otf2.MpiIsendComplete},
	recordReceivePosted:    {otf2.MpiIrecvRequest, otf2.MpiIrecvRequest},
	recordReceive:          {otf2.MpiRecv, otf2.MpiIrecv},
	recordCancelled:        {otf2.MpiRequestCancelled, otf2.MpiRequestCancelled},
	recordCollective:       {otf2.MpiCollectiveEnd, otf2.NonBlockingCollectiveComplete},
	recordCollectivePosted: {otf2.NonBlockingCollectiveRequest, otf2.NonBlockingCollectiveRequest},
}

func (t *track) applyMessage(r *record, time otf2.Time) {
	if r.kind == recordCommunicator {
		t.comms[r.scope()] = tracing.Comm{
			Scope: r.scope(), Parent: r.id() % tracing.MaxScope, Inter: r.mode != 0,
			Group: t.source.Group(r.bytes()), Remote: t.source.Group(r.received()),
		}
		return
	}
	kind := messageKinds[r.kind][min(r.id(), 1)]
	if kind == otf2.MpiCollectiveEnd {
		entered := t.top().entered
		if t.emit(otf2.MpiCollectiveBegin, entered); r.tag() != 0 {
			t.meet(tracing.Meeting{Number: r.tag(), Enter: entered, Leave: time})
		}
	}
	e := &t.event
	e.Op, e.Comm, e.Peer, e.Tag = otf2.Op(r.mode), tracing.CommID(r.scope()), r.peer(), r.tag()
	e.Bytes, e.Received, e.ID = r.bytes(), r.received(), uint64(r.id())
	t.emit(kind, time)
}
