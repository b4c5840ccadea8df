package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/server/sources"
)

// BenchmarkTenThousandExperiments times whole answers. Each follows an edit, so that nothing sorted can be reused.
func BenchmarkTenThousandExperiments(b *testing.B) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	db, err := catalogue.Open(b.TempDir())
	check(err)
	defer db.Close()
	check(db.Write(func(q catalogue.Queries) (err error) {
		for i := 0; i < 10_000 && err == nil; i++ {
			summary := library.Summary{
				Application: fmt.Sprint("app", i%40), Processes: 1 << (i % 12), Seconds: float64(i * 7919 % 1000), Metadata: map[string]string{},
			}
			for key := range 20 {
				summary.Metadata[fmt.Sprint("Key ", key)] = fmt.Sprint("/scratch/project/some/value/of/this/run/", i*key)
			}
			_, err = q.Exec(`INSERT INTO experiments VALUES ($1, 'uploaded', $1, '{"reports": ["profile.cubex"]}', '', $2, '', $3, $4, $5, 1, $6, 0)`,
				fmt.Sprint(i), fmt.Sprint("scorep_run_", i*7919%10_000), fmt.Sprintf(`["tag%d"]`, i%25), fmt.Sprint("user", i%30),
				1_700_000_000_000_000+int64(i*7919%10_000)*1e9, catalogue.AsJSON(&summary))
		}
		return err
	}))
	experiments, err := library.Open(db, library.Options{})
	check(err)
	defer experiments.Close()
	s, err := New(Config{Catalogue: db, Library: experiments, Sources: new(sources.Finder), Token: token})
	check(err)
	defer s.Close()
	for _, c := range [][2]string{
		{"page", "/?"}, {"by name", "/?sort=name"}, {"word", "/?q=run/4711"}, {"filters", "/?q=tag:tag3+processes>=64+app:app3"},
		{"metadata", "/?q=" + url.QueryEscape(`"key 7":run/77`)}, {"API", "/api/experiments?sort=-time"},
	} {
		b.Run(c[0], func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				b.StopTimer()
				check(experiments.Change(library.Edit{Name: new("edited")}, "0"))
				b.StartTimer()
				start, answer := time.Now(), httptest.NewRecorder()
				s.ServeHTTP(answer, httptest.NewRequestWithContext(b.Context(), http.MethodGet, c[1]+"&token="+url.QueryEscape(token), nil))
				if times = append(times, time.Since(start)); answer.Code != http.StatusOK {
					b.Fatal(answer.Body)
				}
			}
			b.ReportMetric(slices.Max(times).Seconds()*1000, "worst-ms")
		})
	}
}
