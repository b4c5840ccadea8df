package glossary

import "strings"

// A phrasebook pairs parts of names with words. It is a slice so that it costs nothing at start-up.
type phrasebook []struct{ part, words string }

func (p phrasebook) find(part string) (words string, ok bool) {
	for _, phrase := range p {
		if phrase.part == part {
			return phrase.words, true
		}
	}
	return "", false
}

var delayedWaits = phrasebook{
	{"latesender", "Waiting for late messages"},
	{"latereceiver", "Waiting for late receivers"},
	{"barrier", "Waiting at MPI barriers"},
	{"n2n", "Waiting in all-to-all operations such as MPI_Allreduce"},
	{"12n", "Waiting in one-to-all operations such as MPI_Bcast"},
	{"n21", "Waiting in all-to-one operations such as MPI_Reduce"},
	{"probe", "Waiting in MPI_Probe"},
	{"nbc", "Waiting for non-blocking collective operations"},
	{"rma", "Waiting in one-sided communication"},
	{"ompbarrier", "Waiting at OpenMP barriers"},
	{"ompidle", "Idle time of OpenMP worker threads"},
}

var delayTerms = phrasebook{
	{"", "directly"},
	{"longterm", "indirectly, through a chain of other waits"},
	{"aggregate", "directly or through a chain of other waits"},
}

// explainDelay covers Scalasca's delay_KIND, delay_KIND_longterm and delay_KIND_aggregate.
func explainDelay(name string) (string, bool) {
	rest, isDelay := strings.CutPrefix(name, "delay_")
	kind, term, _ := strings.Cut(rest, "_")
	wait, knownKind := delayedWaits.find(kind)
	how, knownTerm := delayTerms.find(term)
	if !isDelay || !knownKind || !knownTerm {
		return "", false
	}
	return wait + ", charged to the code that caused it " + how + ".", true
}

var papiLevels = phrasebook{
	{"L1", "level 1 cache"},
	{"L2", "level 2 cache"},
	{"L3", "level 3 cache"},
}

var papiContents = phrasebook{
	{"DC", "data"},
	{"IC", "instructions"},
	{"TC", "data or instructions"},
	{"LD", "data to load"},
	{"ST", "a place to store to"},
}

var papiEvents = phrasebook{
	{"A", "looked for CONTENT in its CACHE"},
	{"H", "found CONTENT in its CACHE"},
	{"M", "did not find CONTENT in its CACHE and had to go to slower memory"},
	{"R", "read CONTENT from its CACHE"},
	{"W", "wrote CONTENT to its CACHE"},
}

// explainPAPICache covers presets such as PAPI_L2_DCM: a level, two letters for the content and one for the event.
func explainPAPICache(name string) (string, bool) {
	rest, isPAPI := strings.CutPrefix(name, "PAPI_")
	level, code, _ := strings.Cut(rest, "_")
	if !isPAPI || len(code) != len("DCM") {
		return "", false
	}
	cache, knownLevel := papiLevels.find(level)
	content, knownContent := papiContents.find(code[:2])
	event, knownEvent := papiEvents.find(code[2:])
	if !knownLevel || !knownContent || !knownEvent {
		return "", false
	}
	return "How often the processor " + strings.NewReplacer("CONTENT", content, "CACHE", cache).Replace(event) + ".", true
}

var perfCaches = phrasebook{
	{"L1-dcache", "the level 1 data cache"},
	{"L1-icache", "the level 1 instruction cache"},
	{"LLC", "the last cache before main memory"},
	{"dTLB", "the cache of address translations for data"},
	{"iTLB", "the cache of address translations for instructions"},
	{"branch", "the branch predictor"},
	{"node", "the memory nearest to the core"},
}

var perfEvents = phrasebook{
	{"loads", "Reads that went to "},
	{"load-misses", "Reads that could not be served by "},
	{"stores", "Writes that went to "},
	{"store-misses", "Writes that could not be served by "},
	{"prefetches", "Fetches ahead of need that went to "},
	{"prefetch-misses", "Fetches ahead of need that could not be served by "},
}

// explainPerfCache covers Linux perf events such as LLC-load-misses.
func explainPerfCache(name string) (string, bool) {
	for _, cache := range perfCaches {
		if part, ok := strings.CutPrefix(name, cache.part+"-"); ok {
			if event, ok := perfEvents.find(part); ok {
				return event + cache.words + ".", true
			}
		}
	}
	return "", false
}
