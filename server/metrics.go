package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"cubist/cube/pieces"
	"cubist/server/access"
	"cubist/server/library"
)

func init() { features = append(features, metricRoutes) }

// meters count what a server does. Their only labels are the patterns of routes and statuses, so they name nobody and
// nothing, and no visitor can add to their number.
type meters struct {
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	sockets  *prometheus.GaugeVec
}

func metricRoutes(s *Server) []route {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	s.meters = meters{
		add.NewCounterVec(prometheus.CounterOpts{Name: "cubist_http_requests_total", Help: "Requests that have ended."},
			[]string{"route", "code"}),
		add.NewHistogramVec(prometheus.HistogramOpts{Name: "cubist_http_request_duration_seconds", Help: "How long requests took, apart from websockets."},
			[]string{"route"}),
		add.NewGaugeVec(prometheus.GaugeOpts{Name: "cubist_websockets", Help: "Open websockets."}, []string{"route"}),
	}
	gauge := func(name, help string, read func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	sum := func(name, help string, of func(*library.Experiment) int64) {
		gauge(name, help, func() (total int64) {
			for _, e := range s.library.All() {
				total += of(e)
			}
			return total
		})
	}
	gauge("cubist_catalogue_up", "Whether the catalogue can be used.", func() int64 { return oneIf(s.config.Catalogue.Available() == nil) })
	gauge("cubist_library_problems", "Folders that cannot be read, and streamed runs that could not be stored.",
		func() int64 { return int64(len(s.library.Problems())) })
	sum("cubist_experiments", "Experiments outside the trash.", func(*library.Experiment) int64 { return 1 })
	sum("cubist_experiments_bytes", "The size of those.", func(e *library.Experiment) int64 { return e.Bytes })
	sum("cubist_live_runs", "Runs that are going on.", func(e *library.Experiment) int64 { return oneIf(e.State == pieces.Running) })
	return []route{{"GET /metrics", access.Observe, promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP}}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
