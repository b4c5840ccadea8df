//go:build amd64 && cgo

package papi

/*
#cgo CFLAGS: -I${SRCDIR}/../probe/src
#cgo LDFLAGS: -ldl
#include "counters_papi.h"

enum { PRESETS = (int)0x80000000, NATIVES = 0x40000000, NEXT = 0, FIRST = 1 };

// Every version of PAPI_event_info_t starts so, and is smaller.
struct info {
  unsigned code;
  char symbol[1024], short_description[64], description[1024], rest[1 << 15];
};

static struct papi papi;

static const char *load(void) { return load_papi(&papi); }
static int components(void) { return papi.num_components(); }
static int move(int *code, int how, int component) { return papi.enum_cmp_event(code, how, component) == PAPI_OK; }
static int describe(int code, struct info *info) { return papi.get_event_info(code, info) == PAPI_OK; }

static int can_count(int code) {
  int set = PAPI_NULL, can = papi.create_eventset(&set) == PAPI_OK && papi.add_event(set, code) == PAPI_OK;
  papi.cleanup_eventset(set);
  papi.destroy_eventset(&set);
  return can;
}
*/
import "C"

import (
	"errors"
	"runtime"
	"strings"

	_ "cubist/measure/probe" // or Go's build cache would miss a change of its headers
)

// Events returns the presets that this machine has, and then the native events of each component.
func Events() ([]Event, error) {
	runtime.LockOSThread() // PAPI keeps state by thread
	defer runtime.UnlockOSThread()
	if obstacle := C.load(); obstacle != nil {
		return nil, errors.New(C.GoString(obstacle))
	}
	events := appendEvents(nil, C.PRESETS, 0)
	for component := range C.components() {
		events = appendEvents(events, C.NATIVES, component)
	}
	return events, nil
}

// appendEvents tries each preset, since PAPI also lists those that the kernel refuses. A native event may need a
// qualifier first, so it cannot be tried.
func appendEvents(events []Event, kind, component C.int) []Event {
	info, code := new(C.struct_info), kind
	for how := C.int(C.FIRST); C.move(&code, how, component) != 0; how = C.NEXT {
		if (kind == C.NATIVES || C.can_count(code) != 0) && C.describe(code, info) != 0 {
			description := strings.Join(strings.Fields(C.GoString(&info.description[0])), " ")
			events = append(events, Event{C.GoString(&info.symbol[0]), description})
		}
	}
	return events
}
