package cubepl

import (
	"strings"

	"cubist/cube"
)

// A ratio is a ready-made metric. Each side lists sums of metrics, of which the first that an experiment has is used.
type ratio struct {
	name, title, unit string
	above, below      string
}

const (
	seconds      = "execution time" // without idle threads, where the experiment knows of them
	instructions = "PAPI_TOT_INS instructions"
	cycles       = "PAPI_TOT_CYC cycles cpu-cycles"
	bytesMoved   = "bytes bytes_sent+bytes_received"
)

var ratios = []ratio{
	{"time_per_visit", "Time per visit", "sec", seconds, "visits"},
	{"instructions_per_cycle", "Instructions per cycle", "", instructions, cycles},
	{"instructions_per_second", "Instructions per second", "1/sec", instructions, seconds},
	{"cycles_per_second", "Cycles per second", "1/sec", cycles, seconds},
	{"flops", "Floating-point operations per second", "1/sec", "PAPI_FP_OPS PAPI_DP_OPS PAPI_SP_OPS", seconds},
	{"stalled_share", "Share of cycles stalled", "", "PAPI_RES_STL stalled-cycles-backend", cycles},
	{"l1_misses_per_instruction", "L1 cache misses per instruction", "", "PAPI_L1_TCM PAPI_L1_DCM", instructions},
	{"l2_misses_per_instruction", "L2 cache misses per instruction", "", "PAPI_L2_TCM PAPI_L2_DCM", instructions},
	{"l3_misses_per_instruction", "L3 cache misses per instruction", "", "PAPI_L3_TCM cache-misses", instructions},
	{"mispredicted_share", "Share of branches mispredicted", "", "PAPI_BR_MSP branch-misses", "PAPI_BR_CN PAPI_BR_INS"},
	{"bytes_per_second", "Bytes sent and received per second", "bytes/sec", bytesMoved, "mpi " + seconds},
	{"bytes_per_visit", "Bytes sent and received per visit", "bytes", bytesMoved, "visits"},
	{"io_bytes_per_second", "Bytes read and written per second", "bytes/sec", "io_bytes_read+io_bytes_written", seconds},
	{"mpi_share", "Share of time in MPI", "", "mpi", "time"},
	{"computation_share", "Share of time in computation", "", "comp", "time"},
}

// Presets returns the ready-made ratios for which an experiment has values, and which it does not hold already.
func Presets(e *cube.Experiment) (presets []Definition) {
	for _, r := range ratios {
		if above, below := firstSum(e, r.above), firstSum(e, r.below); above != "" && below != "" &&
			e.Metrics.Find(r.name) == cube.None {
			presets = append(presets, Definition{
				Name: r.name, Title: r.title, Unit: r.unit, Type: cube.Postderived, Expression: above + " / " + below,
			})
		}
	}
	return presets
}

// firstSum returns the expression of the first choice that has values, or "".
func firstSum(e *cube.Experiment, choices string) string {
	for choice := range strings.FieldsSeq(choices) {
		var terms []string
		for name := range strings.SplitSeq(choice, "+") {
			if id := e.Metrics.Find(name); id != cube.None && e.Metrics.List[id].Kind.Additive &&
				!isZero(e.Metrics.List[id]) {
				terms = append(terms, reference(name))
			}
		}
		if len(terms) == 1 {
			return terms[0]
		} else if len(terms) > 1 {
			return "(" + strings.Join(terms, " + ") + ")"
		}
	}
	return ""
}
