package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cubist/measure/otf2"
)

// A replay is what a trace adds up to.
type replay struct {
	*lab
	*otf2.Trace
	kinds  map[otf2.Kind]int
	visits map[string]float64 // by region
	// balance counts what has been started, less what has been answered: messages, requests, teams, locks and threads.
	balance     map[string]int
	collectives map[otf2.CommID]map[otf2.LocationID][]otf2.Op
	open        int
}

// replay reads the trace in the folder "out", which otf2-print has to accept, and to see as many events in.
func (l *lab) replay(each ...func(otf2.LocationID, *otf2.Event)) *replay {
	l.Helper()
	trace, err := otf2.Open(l.path("out"))
	if err != nil || trace.Damage != nil {
		l.Fatal(err, trace)
	}
	r := &replay{
		lab: l, Trace: trace, kinds: map[otf2.Kind]int{}, visits: map[string]float64{}, balance: map[string]int{},
		collectives: map[otf2.CommID]map[otf2.LocationID][]otf2.Op{},
	}
	events := 0
	for id := range otf2.LocationID(len(trace.Locations)) {
		var stack []otf2.RegionID
		reader := trace.Read(id)
		for e := range reader.All() {
			events++
			stack = r.nest(stack, e)
			r.match(id, e)
			for _, visit := range each {
				visit(id, e)
			}
		}
		if r.open += len(stack); reader.Err() != nil {
			l.Error(reader.Err())
		}
	}
	const script = `otf2-print -Werror -G "$0" > /dev/null && otf2-print -Werror "$0" | grep -cE '^[A-Z0-9_]+ +[0-9]+ +[0-9]+ '`
	if o := l.must("sh", "-c", script, trace.Anchor); o.stderr != "" || o.stdout != fmt.Sprintln(events) {
		l.Errorf("there are %d events, but otf2-print has %s%s", events, o.stdout, o.stderr)
	}
	return r
}

func (r *replay) nest(stack []otf2.RegionID, e *otf2.Event) []otf2.RegionID {
	switch r.kinds[e.Kind]++; e.Kind {
	case otf2.Enter:
		r.visits[r.Regions[e.Region].Name]++
		return append(stack, e.Region)
	case otf2.Leave:
		if len(stack) == 0 || stack[len(stack)-1] != e.Region {
			r.Fatalf("it leaves %s inside %v", r.Regions[e.Region].Name, stack)
		}
		return stack[:len(stack)-1]
	}
	return stack
}

func (r *replay) match(id otf2.LocationID, e *otf2.Event) {
	process := r.Locations[id].Process
	master := r.Processes[process].Locations[0]
	count := func(n int, what ...any) { r.balance[fmt.Sprintln(what...)] += n }
	switch e.Kind {
	case otf2.MpiSend, otf2.MpiIsend:
		count(1, "message", e.Comm, master, r.Peer(e.Comm, id, e.Peer), e.Tag, e.Bytes)
	case otf2.MpiRecv, otf2.MpiIrecv:
		count(-1, "message", e.Comm, r.Peer(e.Comm, id, e.Peer), master, e.Tag, e.Bytes)
	case otf2.MpiCollectiveEnd:
		if r.collectives[e.Comm] == nil {
			r.collectives[e.Comm] = map[otf2.LocationID][]otf2.Op{}
		}
		r.collectives[e.Comm][master] = append(r.collectives[e.Comm][master], e.Op)
	case otf2.ThreadTeamBegin:
		if count(-1, "team", e.Comm, id); r.Members(e.Comm, id)[0] == id {
			for _, member := range r.Members(e.Comm, id) {
				count(1, "team", e.Comm, member)
			}
		}
	}
	switch e.Kind {
	case otf2.MpiIsend, otf2.MpiIrecvRequest, otf2.NonBlockingCollectiveRequest:
		count(1, "request", process, e.ID)
	case otf2.MpiIsendComplete, otf2.MpiIrecv, otf2.MpiRequestCancelled, otf2.NonBlockingCollectiveComplete:
		count(-1, "request", process, e.ID)
	case otf2.RmaPut, otf2.RmaGet, otf2.RmaAtomic:
		count(1, "operation", process, e.Window, e.ID)
	case otf2.RmaOpCompleteNonBlocking:
		count(-1, "operation", process, e.Window, e.ID)
	case otf2.ThreadAcquireLock:
		count(1, "lock", process, e.ID, e.Order)
	case otf2.ThreadReleaseLock:
		count(-1, "lock", process, e.ID, e.Order)
	case otf2.ThreadCreate:
		count(1, "thread", e.Comm, e.ID)
	case otf2.ThreadBegin:
		count(-1, "thread", e.Comm, e.ID)
	}
}

// wantWhole checks that nothing in the trace lacks its counterpart, and that it has the visits of the profile.
func (r *replay) wantWhole() *replay {
	r.Helper()
	if maps.DeleteFunc(r.balance, func(_ string, n int) bool { return n == 0 }); len(r.balance) > 0 || r.open > 0 {
		r.Errorf("%d regions stay open, and these have no counterpart: %v", r.open, r.balance)
	}
	for comm, byMember := range r.collectives {
		for id, own := range byMember {
			for _, other := range r.Members(comm, id) {
				if !slices.Equal(byMember[other], own) {
					r.Errorf("in communicator %d, location %d has %v, but %d has %v", comm, id, own, other, byMember[other])
				}
			}
		}
	}
	profiled := map[string]float64{}
	for _, row := range dump(r.T, r.path("out"), "region", "--metric", "visits") {
		profiled[row["region"]] += row.number(r.T, "exclusive")
	}
	for region, want := range profiled {
		// Functions may be throttled or found by unwinding, and an untied task is traced in parts.
		exact := strings.HasPrefix(region, "MPI_") || strings.Contains(region, "omp") && !strings.HasPrefix(region, "!$omp task @")
		if exact && want > 0 && r.visits[region] != want {
			r.Errorf("%s has %v visits in the trace, and %v in the profile", region, r.visits[region], want)
		}
	}
	if r.Description != "" || r.Properties["CUBIST::PARTIAL"] != "" {
		r.Errorf("it is partial: %s", r.Description)
	}
	return r
}

// wantPartial checks the reason that a trace gives, and returns the seconds that it says it covers.
func (r *replay) wantPartial(reason string) (from, to float64) {
	r.Helper()
	from, _ = strconv.ParseFloat(r.Properties["CUBIST::FROM"], 64)
	to, _ = strconv.ParseFloat(r.Properties["CUBIST::TO"], 64)
	if r.Properties["CUBIST::PARTIAL"] != "true" || !strings.Contains(r.Description, reason) || to <= from {
		r.Errorf("the trace says %q and %v", r.Description, r.Properties)
	}
	return from, to
}

func (r *replay) wantEvents(want map[otf2.Kind]int) {
	r.Helper()
	for kind, n := range want {
		if r.kinds[kind] != n {
			r.Errorf("there are %d events of kind %d, want %d", r.kinds[kind], kind, n)
		}
	}
}

func (r *replay) wantVisits(want map[string]float64) {
	r.Helper()
	for region, n := range want {
		if r.visits[region] != n {
			r.Errorf("%s has %v visits, want %v; all are %v", region, r.visits[region], n, r.visits)
		}
	}
}
