package otf2_test

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cubist/cube/cubetest"
	"cubist/measure/otf2"
)

func corpus(tb testing.TB) (anchors []string) {
	tb.Helper()
	err := filepath.WalkDir(cubetest.Corpus(tb), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == otf2.Extension {
			anchors = append(anchors, path)
		}
		return err
	})
	if err != nil || len(anchors) == 0 {
		tb.Fatalf("found %d traces in the corpus: %v", len(anchors), err)
	}
	return anchors
}

func open(tb testing.TB, path string) *otf2.Trace {
	tb.Helper()
	trace, err := otf2.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	return trace
}

func TestCorpusAgreesWithOtf2Print(t *testing.T) {
	for _, anchor := range corpus(t) {
		t.Run(filepath.Base(filepath.Dir(anchor)), func(t *testing.T) { agreeWithPrint(t, open(t, anchor)) })
	}
}

// A printed event is what otf2-print says about it.
type printed struct {
	kind, text string
	time       otf2.Time
}

var eventLine = regexp.MustCompile(`^([A-Z_0-9]+) +(\d+) +(\d+) *(.*)`)

// otf2Print gives each location's events, by its number.
func otf2Print(t *testing.T, trace *otf2.Trace) map[uint64][]*printed {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "otf2-print", trace.Anchor)
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil || complaints.Len() > 0 && trace.Creator == "cubist" {
		t.Fatalf("otf2-print (Debian's otf2-tools): %v: %.500s", err, &complaints)
	}
	events, last := map[uint64][]*printed{}, new(printed)
	for line := range strings.Lines(string(out)) {
		if m := eventLine.FindStringSubmatch(line); m != nil {
			number, _ := strconv.ParseUint(m[2], 10, 64)
			time, _ := strconv.ParseInt(m[3], 10, 64)
			last = &printed{m[1], m[4], time}
			events[number] = append(events[number], last)
		} else {
			last.text += line
		}
	}
	return events
}

func agreeWithPrint(t *testing.T, trace *otf2.Trace) {
	t.Helper()
	all := otf2Print(t, trace)
	for id, location := range trace.Locations {
		r, want := trace.Read(otf2.LocationID(id)), all[location.Number]
		for e := range r.All() {
			if e.Implied {
				continue
			}
			if len(want) == 0 {
				t.Fatalf("location %d has more events than otf2-print shows", id)
			}
			kind, parts := expectPrinted(trace, r.Location(), e)
			rest, found := want[0].text, kind == want[0].kind && e.Time == want[0].time
			for i := 0; i < len(parts) && found; i++ {
				_, rest, found = strings.Cut(rest+"\n", parts[i])
			}
			if !found {
				t.Fatalf("location %d: read %s at %d with %q, but otf2-print shows %+v", id, kind, e.Time, parts, *want[0])
			}
			want = want[1:]
		}
		if r.Err() != nil || len(want) > 0 {
			t.Fatalf("location %d: %d events are left: %v", id, len(want), r.Err())
		}
	}
}

// expectPrinted gives the pieces that otf2-print must show for an event, in order.
func expectPrinted(trace *otf2.Trace, self otf2.LocationID, e *otf2.Event) (kind string, parts []string) {
	kind, fields, _ := strings.Cut(printedKinds[e.Kind], " ")
	add := func(format string, values ...any) { parts = append(parts, fmt.Sprintf(format, values...)) }
	for field := range strings.FieldsSeq(fields) {
		comm := e.Comm
		if strings.Contains(fields, "Window") {
			comm = trace.Windows[e.Window].Comm
		}
		switch field {
		case "Region":
			add(`"%s" <`, trace.Regions[e.Region].Name)
		case "Context":
			add(`"%s`, trace.Regions[trace.Contexts[e.Context].Region].Name)
		case "Comm":
			add(`"%s" <`, trace.Comms[e.Comm].Name)
		case "Window":
			add(`"%s" <`, trace.Windows[e.Window].Name)
		case "Group":
			add(`"%s" <`, trace.Groups[e.Group].Name)
		case "Param":
			add(`"%s" <`, trace.Parameters[e.Param].Name)
		case "Text":
			add(`"%s" <`, trace.Text(e.Text))
		case "Op":
			add(": %s,", strings.ToUpper(e.Op.String()))
		case "Peer":
			if peer := trace.Peer(comm, self, e.Peer); peer != otf2.None {
				add(`: %d ("%s" <%d>)`, e.Peer, trace.Locations[peer].Name, trace.Locations[peer].Number)
			} else {
				add(": NONE")
			}
		case "Tag", "Bytes", "Received", "ID", "Order", "Count", "Int", "Stop":
			value := map[string]any{
				"Tag": e.Tag, "Bytes": e.Bytes, "Received": e.Received, "ID": e.ID, "Order": e.Order, "Count": e.Count,
				"Int": e.Int, "Stop": e.Stop,
			}[field]
			if value == int64(-1<<63) || value == uint64(1<<64-1) || value == uint32(1<<32-1) {
				value = "UNDEFINED"
			}
			if e.Kind == otf2.ParameterUnsignedInt {
				value = uint64(e.Int)
			}
			add(": %v", value)
		case "Values":
			for i, v := range e.Values {
				add(`("%s" <`, trace.Counters[trace.Metrics[e.Metric].Counters[i]].Name)
				add("; %s)", printedValue(trace, v))
			}
		case "Arguments":
			for _, v := range e.Values {
				add("%s", printedValue(trace, v))
			}
		}
	}
	for _, a := range e.Attributes {
		add(`("%s" <`, trace.Attributes[a.ID].Name)
		add("; %s", printedValue(trace, a.Value))
	}
	return kind, parts
}

func printedValue(trace *otf2.Trace, v otf2.Value) string {
	if v.Type > otf2.TypeString {
		return ""
	}
	switch v.Type {
	case otf2.TypeString:
		return `"` + trace.Text(otf2.StringID(v.Bits)) + `"`
	case otf2.TypeUint64:
		return strconv.FormatUint(v.Bits, 10)
	case otf2.TypeFloat, otf2.TypeDouble:
		return strconv.FormatFloat(v.Float(), 'g', 6, 64)
	default:
		return strconv.FormatFloat(v.Float(), 'f', 0, 64)
	}
}

// printedKinds has otf2-print's name for each kind, and the fields in the order that it shows them.
var printedKinds = map[otf2.Kind]string{
	otf2.BufferFlush:                   "BUFFER_FLUSH Stop",
	otf2.MeasurementOnOff:              "MEASUREMENT_ON_OFF",
	otf2.Enter:                         "ENTER Region",
	otf2.Leave:                         "LEAVE Region",
	otf2.MpiSend:                       "MPI_SEND Peer Comm Tag Bytes",
	otf2.MpiIsend:                      "MPI_ISEND Peer Comm Tag Bytes ID",
	otf2.MpiIsendComplete:              "MPI_ISEND_COMPLETE ID",
	otf2.MpiIrecvRequest:               "MPI_IRECV_REQUEST ID",
	otf2.MpiRecv:                       "MPI_RECV Peer Comm Tag Bytes",
	otf2.MpiIrecv:                      "MPI_IRECV Peer Comm Tag Bytes ID",
	otf2.MpiRequestTest:                "MPI_REQUEST_TEST ID",
	otf2.MpiRequestCancelled:           "MPI_REQUEST_CANCELLED ID",
	otf2.MpiCollectiveBegin:            "MPI_COLLECTIVE_BEGIN",
	otf2.MpiCollectiveEnd:              "MPI_COLLECTIVE_END Op Comm Peer Bytes Received",
	otf2.OmpTaskCreate:                 "OMP_TASK_CREATE ID",
	otf2.OmpTaskSwitch:                 "OMP_TASK_SWITCH ID",
	otf2.OmpTaskComplete:               "OMP_TASK_COMPLETE ID",
	otf2.MetricValues:                  "METRIC Values",
	otf2.ParameterString:               "PARAMETER_STRING Param Text",
	otf2.ParameterInt:                  "PARAMETER_INT64 Param Int",
	otf2.ParameterUnsignedInt:          "PARAMETER_UINT64 Param Int",
	otf2.RmaWinCreate:                  "RMA_WIN_CREATE Window",
	otf2.RmaWinDestroy:                 "RMA_WIN_DESTROY Window",
	otf2.RmaCollectiveBegin:            "RMA_COLLECTIVE_BEGIN",
	otf2.RmaCollectiveEnd:              "RMA_COLLECTIVE_END Op Window Peer Bytes Received",
	otf2.RmaGroupSync:                  "RMA_GROUP_SYNC Window Group",
	otf2.RmaRequestLock:                "RMA_REQUEST_LOCK Window Peer ID",
	otf2.RmaAcquireLock:                "RMA_ACQUIRE_LOCK Window Peer ID",
	otf2.RmaTryLock:                    "RMA_TRY_LOCK Window Peer ID",
	otf2.RmaReleaseLock:                "RMA_RELEASE_LOCK Window Peer ID",
	otf2.RmaSync:                       "RMA_SYNC Window Peer",
	otf2.RmaWaitChange:                 "RMA_WAIT_CHANGE Window",
	otf2.RmaPut:                        "RMA_PUT Window Peer Bytes ID",
	otf2.RmaGet:                        "RMA_GET Window Peer Bytes ID",
	otf2.RmaAtomic:                     "RMA_ATOMIC Window Peer Bytes Received ID",
	otf2.RmaOpCompleteBlocking:         "RMA_OP_COMPLETE_BLOCKING Window ID",
	otf2.RmaOpCompleteNonBlocking:      "RMA_OP_COMPLETE_NON_BLOCKING Window ID",
	otf2.RmaOpTest:                     "RMA_OP_TEST Window ID",
	otf2.RmaOpCompleteRemote:           "RMA_OP_COMPLETE_REMOTE Window ID",
	otf2.ThreadFork:                    "THREAD_FORK Count",
	otf2.ThreadJoin:                    "THREAD_JOIN",
	otf2.ThreadTeamBegin:               "THREAD_TEAM_BEGIN Comm",
	otf2.ThreadTeamEnd:                 "THREAD_TEAM_END Comm",
	otf2.ThreadAcquireLock:             "THREAD_ACQUIRE_LOCK ID Order",
	otf2.ThreadReleaseLock:             "THREAD_RELEASE_LOCK ID Order",
	otf2.ThreadTaskCreate:              "THREAD_TASK_CREATE Comm Peer ID",
	otf2.ThreadTaskSwitch:              "THREAD_TASK_SWITCH Comm Peer ID",
	otf2.ThreadTaskComplete:            "THREAD_TASK_COMPLETE Comm Peer ID",
	otf2.ThreadCreate:                  "THREAD_CREATE Comm ID",
	otf2.ThreadBegin:                   "THREAD_BEGIN Comm ID",
	otf2.ThreadWait:                    "THREAD_WAIT Comm ID",
	otf2.ThreadEnd:                     "THREAD_END Comm ID",
	otf2.CallingContextEnter:           "CALLING_CONTEXT_ENTER Context Count",
	otf2.CallingContextLeave:           "CALLING_CONTEXT_LEAVE Context",
	otf2.CallingContextSample:          "CALLING_CONTEXT_SAMPLE Context Count",
	otf2.IoCreateHandle:                "IO_CREATE_HANDLE",
	otf2.IoDestroyHandle:               "IO_DESTROY_HANDLE",
	otf2.IoDuplicateHandle:             "IO_DUPLICATE_HANDLE",
	otf2.IoSeek:                        "IO_SEEK Int Bytes",
	otf2.IoChangeStatusFlags:           "IO_CHANGE_FLAGS",
	otf2.IoDeleteFile:                  "IO_DELETE_FILE",
	otf2.IoOperationBegin:              "IO_OPERATION_BEGIN Bytes ID",
	otf2.IoOperationTest:               "IO_OPERATION_TEST ID",
	otf2.IoOperationIssued:             "IO_OPERATION_ISSUED ID",
	otf2.IoOperationComplete:           "IO_OPERATION_COMPLETE Bytes ID",
	otf2.IoOperationCancelled:          "IO_OPERATION_CANCELLED ID",
	otf2.IoAcquireLock:                 "IO_ACQUIRE_LOCK",
	otf2.IoReleaseLock:                 "IO_RELEASE_LOCK",
	otf2.IoTryLock:                     "IO_TRY_LOCK",
	otf2.ProgramBegin:                  "PROGRAM_BEGIN Text Arguments",
	otf2.ProgramEnd:                    "PROGRAM_END Int",
	otf2.NonBlockingCollectiveRequest:  "NON_BLOCKING_COLLECTIVE_REQUEST ID",
	otf2.NonBlockingCollectiveComplete: "NON_BLOCKING_COLLECTIVE_COMPLETE Op Comm Peer Bytes Received ID",
	otf2.CommCreate:                    "COMM_CREATE Comm",
	otf2.CommDestroy:                   "COMM_DESTROY Comm",
}
