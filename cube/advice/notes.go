package advice

import (
	"fmt"
	"regexp"
	"slices"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/cube/text"
)

// deviceCall matches the functions through which programs use a GPU.
var deviceCall = regexp.MustCompile(`^(cuda[A-Z]|cu(Launch|Mem|Ctx|Stream)|hip[A-Z]|clEnqueue|zeCommand|acc_|GOACC_|` +
	`GOMP_target|__tgt_target|!\$omp target)`)

func (s *search) notes() (notes []string, caveat string) {
	note := func(holds bool, format string, args ...any) {
		if holds {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	incomplete, unmeasured := s.Attrs.Get(pieces.IncompleteKey), s.Attrs.Get(pieces.UnmeasuredKey)
	note(incomplete != "", "This covers the run only as far as it got: %s.", incomplete)
	remarks := s.Attrs.Get(pieces.RemarksKey)
	note(remarks != "", "%s", remarks)

	onDevices := s.hasDeviceLocations()
	if unmeasured == "" && !onDevices && s.callsDevice() {
		unmeasured = "a GPU"
	}
	note(unmeasured != "", "The program uses %s, which was not measured. Waiting for it may count as computation, so "+
		"the efficiencies may be too high.", unmeasured)
	note(onDevices, "The efficiencies and findings cover the processors' threads, and not the GPU.")

	starting := s.sum(startup) / s.total
	note(starting >= 0.1, "MPI's start-up and finalisation take %s of this run. That is no finding, since a longer run "+
		"pays it only once.", percent(starting))
	estimated := s.whole(s.overThreads("estimated_time")) / s.total
	note(estimated >= 0.05, "%s of the time is estimated from some of the visits. cubist run --exact times them all.",
		percent(estimated))
	note(s.isUnresolved(0) && s.own[0] > s.sum(computing)/2 && s.own[0] > s.total/10,
		"Most of the computation is in no measured function. To see where, add --sample, or build with cubist cc.")
	note(s.sum(computing) == 0, "No computation was recorded, so the efficiencies say nothing about the program.")
	present := s.presence()
	note(present < 0.9, "On average a thread exists for only %s of the run. Its absence lowers the efficiencies, but "+
		"is in no finding.", percent(present))
	main := s.mainFunction()
	note(main != cube.None && !s.Calls.IsLeaf(main) && s.own[main] > 0.9*s.sum(computing) && s.own[main] > s.total/10,
		"Nearly all the computation is in main itself. If its functions were filtered or inlined, --sample shows them.")
	note(!s.traced && len(s.masters) > 1 && s.sum(communicating) > s.total/10,
		"Waiting is inferred from totals. A trace measures it and its causes: cubist run --trace, then cubist analyze.")
	if unmeasured != "" {
		caveat = "Uses " + unmeasured + ", which was not measured"
	}
	return notes, caveat
}

// presence returns the mean time of the threads as a share of the longest. OpenMP's idle time counts, so it is their lives.
func (s *search) presence() float64 {
	longest := slices.Max(pick(s.byLocation("execution overhead", s.Calls.Everything()), slices.Collect(s.threads.All.All())))
	return s.sum(^kind(0)) / (longest * float64(s.threads.All.Len()))
}

func (r *run) mainFunction() cube.ID {
	for _, call := range append([]cube.ID{0}, slices.Collect(r.Calls.Children(0))...) {
		if call < r.calls && r.name(call) == "main" {
			return call
		}
	}
	return cube.None
}

func (r *run) hasDeviceLocations() bool {
	return slices.ContainsFunc(r.System.Labels, func(l cube.LocationLabel) bool {
		return l.Type == "gpu" || l.Type == "accelerator stream"
	})
}

func (r *run) callsDevice() bool {
	seen := make([]bool, len(r.Regions))
	for _, region := range r.Calls.Region {
		if !seen[region] && deviceCall.MatchString(r.Regions[region].Name) {
			return true
		}
		seen[region] = true
	}
	return false
}

// hotSpot names the function that computes longest. That is no loss, but it is where faster code would gain most.
func (s *search) hotSpot() string {
	r := s.run
	byRegion, callOf := make([]float64, len(r.Regions)), make([]cube.ID, len(r.Regions))
	for call, region := range r.Calls.Region[:r.calls] {
		if r.kinds[call] == computing && !r.isUnresolved(cube.ID(call)) && r.own[call] > 0 {
			byRegion[region], callOf[region] = byRegion[region]+r.own[call]-s.overhead[call], cube.ID(call)
		}
	}
	most := slices.Max(byRegion)
	if most < r.total/20 {
		return ""
	}
	call := callOf[slices.Index(byRegion, most)]
	return fmt.Sprintf("The largest part of the computation is %s, with %s of the time.", r.place(call), percent(most/r.total))
}

func percent(share float64) string { return text.Percent(100 * share).String() }
