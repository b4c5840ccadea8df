package advice

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"cubist/cube"
)

// A Document is a report as JSON.
type Document struct {
	File           string            `json:"file,omitzero"`
	Efficiencies   Efficiencies      `json:"efficiencies"`
	WithoutStartup Efficiencies      `json:"efficiencies_without_startup"`
	Total          float64           `json:"total_seconds"`
	Startup        float64           `json:"startup_seconds"`
	Findings       []findingDocument `json:"findings"`
	HotSpot        string            `json:"hot_spot,omitzero"`
	Notes          []string          `json:"notes"`
}

type findingDocument struct {
	Title      string            `json:"title"`
	Main       *evidenceDocument `json:",embed"`
	Severity   float64           `json:"severity"`
	Seconds    float64           `json:"seconds"`
	Advice     string            `json:"advice"`
	Rule       string            `json:"rule"`
	Confidence string            `json:"confidence"`
	Doubt      string            `json:"doubt,omitzero"`
	Loss       *evidenceDocument `json:"loss"`
	Cause      *evidenceDocument `json:"cause,omitzero"`
	Link       string            `json:"link"`
}

type evidenceDocument struct {
	Metric    string    `json:"metric"`
	CallPath  []string  `json:"callpath"`
	Path      int32     `json:"path"`
	Locations []cube.ID `json:"locations,omitzero"`
}

// LinkParameter is the part of an experiment page's query that selects the evidence of the finding with that key.
const LinkParameter = "finding"

// Link returns the address of a finding's evidence, given that of its experiment's page.
func (f *Finding) Link(page string) string { return page + "?" + LinkParameter + "=" + f.Key }

// Document returns the report for JSON, with links that start with the address of the experiment's page.
func (r *Report) Document(file, page string) *Document {
	d := &Document{
		File: file, Efficiencies: r.Efficiencies, WithoutStartup: r.WithoutStartup, Total: r.Total, Startup: r.Startup,
		HotSpot: r.HotSpot, Notes: r.Notes,
	}
	if d.WithoutStartup == nil {
		d.WithoutStartup = r.Efficiencies
	}
	evidence := func(e *Evidence) *evidenceDocument {
		if e == nil {
			return nil
		}
		call := e.Calls[0]
		return &evidenceDocument{e.Metric, r.run.Path(call), r.run.Calls.PositionOf(call), slices.Collect(e.Locations.All())}
	}
	for _, f := range r.Findings {
		d.Findings = append(d.Findings, findingDocument{
			Title: f.Title, Main: evidence(f.Main), Severity: f.Severity, Seconds: f.Seconds, Advice: f.Advice, Rule: f.Rule,
			Confidence: f.Confidence.String(), Doubt: f.Doubt, Loss: evidence(f.Loss), Cause: evidence(f.Cause),
			Link: f.Link(page),
		})
	}
	return d
}

// MarshalJSONTo writes one object, in the order of the tree.
func (list Efficiencies) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, e := range list {
		if err := out.WriteToken(jsontext.String(e.Name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(out, e.Value); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}
