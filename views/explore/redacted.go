package explore

import (
	"sync"

	"cubist/cube"
	"cubist/cube/redact"
)

// Redacted returns the profile without what is not revealed. All who ask for the same share one.
func (p *Profile) Redacted(reveal redact.Reveal) *Profile {
	if reveal.Source, reveal.Notes = true, true; reveal == redact.Everything { // these are not in the profile
		return p
	}
	once, _ := p.redacted.LoadOrStore(reveal, sync.OnceValue(func() *Profile { return p.redact(reveal) }))
	return once.(func() *Profile)()
}

func (p *Profile) redact(reveal redact.Reveal) (redacted *Profile) {
	if e := reveal.Experiment(p.Stored()); p.progress == nil {
		redacted = NewProfile(e)
	} else {
		progress := *p.progress
		if progress.Note = reveal.Text(progress.Note); p.recent != nil {
			progress.Recent = func() *cube.Experiment { return reveal.Experiment(p.recent().Stored()) }
		}
		redacted = NewLiveProfile(e, progress)
	}
	redacted.marks = p.marks // which depend on paths, and must mean the same to whoever gets a link
	return redacted
}
