package study

import (
	"cubist/cube"
	"cubist/cube/scaling"
	"cubist/cube/stats"
)

type point map[string]float64

type measuredJSON struct {
	Point      point     `json:"point"`
	Runs       []string  `json:"runs"`
	Values     []float64 `json:"values"`
	Mean       float64   `json:"mean"`
	SpeedUp    *float64  `json:"speedup,omitzero"`
	Efficiency *float64  `json:"efficiency,omitzero"`
}

type pathJSON struct {
	Call     *cube.ID       `json:"call,omitzero"`
	Callpath []string       `json:"callpath,omitempty"`
	Value    float64        `json:"value"`
	Band     *[2]float64    `json:"band,omitzero"`
	Formula  string         `json:"formula,omitzero"`
	Error    *float64       `json:"error,omitzero"`
	Measured []measuredJSON `json:"measured"`
}

// JSON returns all numbers of the page.
func (s *Scaling) JSON() any {
	paths := make([]pathJSON, len(s.Paths))
	for i, p := range s.Paths {
		paths[i] = s.pathJSON(p)
	}
	document := struct {
		Metric     string      `json:"metric"`
		Unit       string      `json:"unit"`
		Over       string      `json:"over"`
		Inclusive  bool        `json:"inclusive"`
		Law        scaling.Law `json:"law"`
		Parameters []string    `json:"parameters"`
		Candidates []string    `json:"candidates"`
		At         point       `json:"at"`
		Warnings   []string    `json:"warnings"`
		Runs       []Run       `json:"runs"`
		Whole      pathJSON    `json:"whole"`
		Chosen     *pathJSON   `json:"chosen,omitzero"`
		Paths      []pathJSON  `json:"paths"`
		Unlisted   int         `json:"unlisted"`
	}{
		s.Metric, s.Unit, string(s.Over), s.Inclusive, s.Law, s.Parameters, s.Candidates, s.point(s.At), s.Remarks(),
		nil, s.pathJSON(s.Whole), nil, paths, s.Unlisted,
	}
	for _, listed := range s.Listing() {
		document.Runs = append(document.Runs, listed.Run)
	}
	if s.Call != scaling.Whole {
		document.Chosen = new(s.pathJSON(s.Chosen))
	}
	return document
}

func (s *Scaling) point(at scaling.Point) point {
	named := point{}
	for k, name := range s.Parameters {
		named[name] = at[k]
	}
	return named
}

func (s *Scaling) pathJSON(p Path) pathJSON {
	j := pathJSON{Callpath: p.Names, Value: p.Value}
	if p.Call != scaling.Whole {
		j.Call = &p.Call
	}
	if p.Model != nil {
		if j.Band, j.Formula = &[2]float64{p.Low, p.High}, p.Model.Formula(); stats.Defined(p.Model.Error) {
			j.Error = &p.Model.Error
		}
	}
	for _, second := range s.Study.Values(1) {
		series := s.Series(p.Call, s.Inclusive, second)
		for _, m := range series {
			measured := measuredJSON{Point: s.point(m.Point), Values: m.Values, Mean: m.Mean}
			for _, run := range m.Runs {
				measured.Runs = append(measured.Runs, s.gathered.used[run].ID)
			}
			if efficiency := series.Efficiency(s.Law, m.Mean, m.Cores); s.NoSpeedUp() == "" && stats.Defined(efficiency) {
				measured.SpeedUp, measured.Efficiency = new(series.SpeedUp(s.Law, m.Mean, m.Cores)), &efficiency
			}
			j.Measured = append(j.Measured, measured)
		}
	}
	return j
}
