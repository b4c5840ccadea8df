package advice

import (
	"math"
	"regexp"
	"strings"

	"cubist/cube"
)

// The sizes are Periscope's.
const (
	smallMessage = 1e3
	largeMessage = 1e6
	manyCalls    = 100 // on each rank
)

// A slow network, on which a message takes at most this long. Time far beyond that is waiting.
const (
	slowLatency   = 50e-6
	slowBandwidth = 100e6
)

var messageRules = []*rule{
	{
		name: "polling", confidence: Medium, find: inCalls(pointToPoint|otherMPI, isPolling),
		title: "$where is called $count times$on to see whether a message has come.", brief: "polls with $call",
		advice: "This is waiting in disguise. Give the rank work to do between the tests, or have its partner send sooner.",
	},
	{
		name: "unexplained-wait", confidence: Medium, find: unexplainedWaits,
		title: "$where takes $each a call$on, far longer than its data needs, so it waits for other ranks$partly.",
		brief: "waits in $call$caused",
		advice: "Either the slowest rank changes from step to step, ranks wait for each other in a chain, or they share " +
			"cores. To see which, measure with cubist run --trace and then run cubist analyze.",
	},
	{
		name: "small-messages", confidence: Medium, find: inCalls(pointToPoint|oneSided, isSmallAndFrequent),
		title: "$where handles $messages messages of only $size on average, so latency sets its pace.",
		brief: "in small messages, in $caller",
		advice: "Pack what goes to one rank into one message, with a buffer or a derived datatype. A wider halo lets you " +
			"exchange less often.",
	},
	{
		name: "frequent-collectives", confidence: Medium, find: inCalls(collective, isSmallAndFrequent),
		title: "$where is called $count times with next to no data, and every call holds up all ranks.",
		brief: "in frequent calls of $call",
		advice: "Combine several values into one call, test for convergence only every few steps, and drop barriers that " +
			"order nothing.",
	},
	{
		name: "large-messages", confidence: Medium, find: inCalls(pointToPoint|collective|oneSided, isLarge),
		title: "$where moves $size at a time, so bandwidth sets its pace.", brief: "in large messages, in $caller",
		advice: "Send only what the receiver needs or what has changed, choose a decomposition with less surface, or start " +
			"the transfer early with a non-blocking call and compute meanwhile.",
	},
	{
		name: "mpi-management", confidence: High, find: inCalls(managing, nil),
		title: "$where takes $each a call to set up or free what MPI communicates through.", brief: "in $call",
		advice: "Make each communicator or window once, and keep it. These calls are collective, so if there are only a " +
			"few, look for a rank that arrives late.",
	},
	{
		name: "communication", confidence: Low, find: inCalls(communicating, nil),
		title: "$where takes $each a call$on$moving, and no rank was found to hold it up.", brief: "in $call",
		advice: "Overlap it with computation by non-blocking calls, or give each rank more work by running on fewer. " +
			"Place ranks that exchange much on the same node.",
	},
}

// An exchange is the traffic of one MPI call, or of all the point-to-point calls that one function makes.
type exchange struct {
	messages float64 // counted at both ends
	bytes    float64 // likewise; 0 if unknown
	seconds  float64 // that were unclaimed when the rules first asked
	latency  float64 // the longest that an empty one should take
}

func (x *exchange) size() float64 { return x.bytes / x.messages }

var (
	pollingCall = regexp.MustCompile(`^MPI_(Test|Im?probe|Win_test)`)
	// These count their bytes once for each rank, but move only one block at a time.
	combiningCall = regexp.MustCompile(`(?i)allreduce|scan`)
	// These carry little even where no bytes were recorded.
	signallingCall = regexp.MustCompile(`(?i)allreduce|barrier`)
)

func (r *run) messagesPerVisit(call cube.ID) (n float64) {
	name := strings.ToLower(r.region(call).Name)
	for _, word := range []string{"send", "recv", "start"} {
		if strings.Contains(name, word) && !strings.Contains(name, "_init") {
			n++
		}
	}
	return n
}

func (s *search) exchangeOf(call cube.ID) *exchange {
	if s.exchanges == nil {
		s.findExchanges()
	}
	return s.exchanges[call]
}

func (s *search) findExchanges() {
	s.exchanges = map[cube.ID]*exchange{}
	bytes := s.overThreads("bytes_sent bytes_received bytes_rcvd bytes_cout bytes_cin bytes_put bytes_get")
	if s.has("bytes") {
		bytes = s.overThreads("bytes")
	}
	ranks := float64(len(s.masters))
	byCaller, waits := map[cube.ID]*exchange{}, map[*exchange]float64{}
	for call := range s.calls {
		if s.kinds[call]&communicating == 0 {
			continue
		}
		x := &exchange{latency: slowLatency}
		switch parent := s.Calls.Parent[call]; {
		case s.kinds[call] == pointToPoint && parent != cube.None:
			if byCaller[parent] == nil {
				byCaller[parent] = x
			}
			x = byCaller[parent]
			x.messages, waits[x] = x.messages+s.visits[call]*s.messagesPerVisit(call), waits[x]+s.visits[call]
			x.bytes += bytes[call]
		case s.kinds[call] == collective:
			x.messages, x.bytes, x.latency = s.visits[call], bytes[call]/2, slowLatency*max(1, math.Log2(ranks))
			if combiningCall.MatchString(s.region(call).Name) {
				x.bytes /= ranks
			}
			if x.bytes == 0 && signallingCall.MatchString(s.region(call).Name) {
				x.bytes = x.messages
			}
		default:
			x.messages, x.bytes = s.visits[call], bytes[call]
		}
		x.seconds, s.exchanges[call] = x.seconds+s.left[call]/s.withIdle(call), x
	}
	for x, visits := range waits {
		if x.messages == 0 { // it only completes what was started elsewhere
			x.messages = visits
		}
	}
}

func isPolling(s *search, call cube.ID) bool {
	const manyTests = 10 * manyCalls
	return s.visits[call] >= max(manyTests*float64(len(s.masters)), s.exchangeOf(call).messages/2) &&
		pollingCall.MatchString(s.region(call).Name)
}

func isWaiting(s *search, call cube.ID) bool {
	x := s.exchangeOf(call)
	// Where no bytes were recorded, only a call that would fit a very large message is sure to wait.
	bytes := x.bytes
	if bytes <= 0 {
		bytes = x.messages * largeMessage
	}
	return x.messages > 0 && x.seconds > 2*(x.messages*x.latency+bytes/slowBandwidth)
}

func unexplainedWaits(s *search) []*loss {
	if s.traced {
		return nil // its waits are measured, so the rest is the library's own time
	}
	found := inCalls(pointToPoint|collective|oneSided, isWaiting)(s)
	for _, l := range found {
		l.cause = s.lastToArrive(rankWork, s.masters, s.byRank("execution", s.terms(l.calls, false)), l.calls[0])
	}
	return found
}

func isSmallAndFrequent(s *search, call cube.ID) bool {
	x := s.exchangeOf(call)
	return x.bytes > 0 && x.size() < smallMessage && x.messages >= manyCalls*float64(len(s.masters))
}

func isLarge(s *search, call cube.ID) bool {
	x := s.exchangeOf(call)
	return x.messages > 0 && x.size() > largeMessage
}
