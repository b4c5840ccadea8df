package glossary

import (
	"strings"
	"testing"
)

func TestExplain(t *testing.T) {
	for _, test := range []struct{ name, want string }{
		{"mpi_latesender", "Time that a receiver waited because the sender had not yet begun to send the message."},
		{"bytes_rcvd", "Data received in messages from one process to another."},
		{"bytes_received_p2p", "Data received in messages from one process to another."},
		{"delay_barrier", "Waiting at MPI barriers, charged to the code that caused it directly."},
		{"delay_ompidle_longterm", "Idle time of OpenMP worker threads, charged to the code that caused it indirectly, through a chain of other waits."},
		{"delay_latesender_aggregate", "Waiting for late messages, charged to the code that caused it directly or through a chain of other waits."},
		{"PAPI_L2_DCM", "How often the processor did not find data in its level 2 cache and had to go to slower memory."},
		{"PAPI_L1_ICH", "How often the processor found instructions in its level 1 cache."},
		{"LLC-load-misses", "Reads that could not be served by the last cache before main memory."},
		{"L1-dcache-stores", "Writes that went to the level 1 data cache."},
		{"", ""},
		{"#", ""},
		{"my_counter", ""},
		{"barrier", ""},
		{"delay_barrier_other", ""},
		{"L2_DCM", ""},
		{"PAPI_L4_DCM", ""},
		{"PAPI_L1_", ""},
		{"LLC-", ""},
	} {
		if got, ok := Explain(test.name); got != test.want || ok != (test.want != "") {
			t.Errorf("Explain(%q) = %q, %t, want %q", test.name, got, ok, test.want)
		}
	}
}

func TestEachEntryIsOneSentenceForNewNames(t *testing.T) {
	seen := make(map[string]bool)
	for line := range strings.Lines(metricsText) {
		if line == "\n" || line[0] == '#' {
			continue
		}
		names, sentence, ok := parseEntry(line)
		if !ok || len(names) == 0 || !strings.HasSuffix(sentence, ".") || strings.Contains(sentence, ". ") || len(sentence) > 160 {
			t.Errorf("want names and one sentence of at most 160 bytes: %q", line)
		}
		for _, name := range names {
			if seen[name] {
				t.Errorf("%s is explained twice", name)
			}
			seen[name] = true
		}
	}
}
