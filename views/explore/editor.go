package explore

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/text"
	"cubist/views/view"
)

// An Editor is the form in which a viewer defines a metric.
type Editor struct {
	Draft       cubepl.Definition
	Replaces    string // the name of the metric that is being changed
	Presets     []cubepl.Definition
	Completions []cubepl.Completion
}

// A Preview is what a draft would give: some values, or a fault.
type Preview struct {
	Values []Sample
	Fault  *Fault
}

// A Sample is one value of a draft.
type Sample struct {
	Name string
	text.Quantity
}

// A Fault is an error in a draft, with its line cut at the character that it is about.
type Fault struct {
	Message           string
	Before, At, After string
}

func (s *Session) isOwnMetric(id cube.ID) bool { return int(id) >= len(s.e.zero) }

// ownMetric returns the position among the view's definitions of the metric at the cursor, or -1.
func (s *Session) ownMetric() int {
	id := s.current(view.Metrics)
	if id == cube.None || !s.isOwnMetric(id) {
		return -1
	}
	return s.definitionOf(s.e.Metrics.List[id].Name)
}

func (s *Session) definitionOf(name string) int {
	return slices.IndexFunc(s.view.Defined, func(d cubepl.Definition) bool { return d.Name == name })
}

// openEditor starts on one of the view's definitions, or on a new one for -1.
func (s *Session) openEditor(at int, reply *Reply) {
	reply.Editor = &Editor{Presets: cubepl.Presets(s.e.Experiment), Completions: cubepl.Completions(s.e.Experiment)}
	if reply.Editor.Draft = s.draft; at >= 0 {
		reply.Editor.Draft, reply.Editor.Replaces = s.view.Defined[at], s.view.Defined[at].Name
	}
	reply.Preview = s.preview(reply.Editor.Draft, reply.Editor.Replaces)
}

// edit carries out what the editor does, and reports whether the action was of that sort.
func (s *Session) edit(a Action, reply *Reply) bool {
	if a.Do != "preview" && a.Do != "define" {
		return false
	}
	if reply.Preview = s.preview(a.Draft, a.Arg); a.Arg == "" {
		s.draft = a.Draft
	}
	if a.Do == "define" && reply.Preview.Values != nil {
		basis, name := s.withDraft(a.Draft, a.Arg)
		s.rebase(basis)
		s.show(view.Metrics, s.e.Metrics.Find(name))
		reply.Defined, s.draft = true, cubepl.Definition{}
	}
	return true
}

// withDraft returns the basis with a draft added, or in place of another definition, and the name that it has there.
func (s *Session) withDraft(draft cubepl.Definition, replaces string) (basis view.Basis, name string) {
	draft.Title, draft.Unit = strings.TrimSpace(draft.Title), strings.TrimSpace(draft.Unit)
	if draft.Name = strings.TrimSpace(draft.Name); draft.Name == "" {
		draft.Name = s.nameFor(draft.Title)
	}
	if draft.Type == cube.Postderived {
		draft.Type = "" // the default stays out of the link
	}
	basis = view.Basis{Stored: s.view.Stored, Recent: s.view.Recent, During: s.view.During, Defined: slices.Clone(s.view.Defined)}
	if at := s.definitionOf(replaces); at >= 0 {
		basis.Defined[at] = draft
	} else {
		basis.Defined = append(basis.Defined, draft)
	}
	return basis, draft.Name
}

// nameFor makes a unique name of a title.
func (s *Session) nameFor(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	name := cmp.Or(strings.Join(words, "_"), "my_metric")
	for s.e.Metrics.Find(name) != cube.None {
		name += "_2"
	}
	return name
}

// preview returns a draft's value for the whole program, and for the calls that have the most of it.
func (s *Session) preview(draft cubepl.Definition, replaces string) *Preview {
	const shownCalls = 5
	if strings.TrimSpace(draft.Expression) == "" {
		return &Preview{}
	}
	basis, name := s.withDraft(draft, replaces)
	e, err := s.profile.subject(basis)
	id := e.Metrics.Find(name)
	if _, isFault := errors.AsType[*cubepl.Error](err); isFault || id == cube.None {
		return &Preview{Fault: locate(err, draft, name)}
	}
	selection := e.Select(e.Metrics.Whole(id))
	byCall, total, err := s.sample(e, selection)
	if err != nil {
		return &Preview{Fault: locate(err, draft, name)}
	}
	unit := e.Metrics.List[id].Unit
	samples := []Sample{{"Whole program", text.Readable(total, unit)}}
	if s.c != nil {
		samples[0].Name += " of " + s.view.Subject
	}
	own := slices.Clone(byCall.Numbers()[:e.Calls.Len()])
	for range shownCalls {
		largest := largestOf(own)
		if largest == 0 {
			break
		}
		call := slices.IndexFunc(own, func(v float64) bool { return magnitude(v) == largest })
		samples = append(samples, Sample{s.callName(cube.ID(call)), text.Readable(own[call], unit)})
		own[call] = 0
	}
	return &Preview{Values: samples}
}

// sample asks other metrics than the session's. In a comparison it asks the subject.
func (s *Session) sample(e *subject, selection cube.Selection) (byCall series, total float64, err error) {
	trial := &Session{e: e}
	if s.c != nil {
		if trial.c, err = e.runs.Compare(s.c.Setup); err != nil {
			return nil, 0, err
		}
	}
	if byCall = trial.askByCall(selection); byCall == nil {
		return nil, 0, errors.Join(trial.faults...)
	}
	l := s.pair()[len(s.pair())-1]
	return l.on(byCall), value{trial.sum(byCall, selection.Calls), 0}.through(l).number(), errors.Join(trial.faults...)
}

func locate(err error, draft cubepl.Definition, name string) *Fault {
	located, ok := errors.AsType[*cubepl.Error](err)
	if !ok || located.Metric != name {
		return &Fault{Message: Sentence(err)}
	}
	fault := &Fault{Message: Sentence(errors.New(located.Message))}
	source := map[cubepl.Part]string{cubepl.PartExpression: draft.Expression, cubepl.PartInit: draft.Init}[located.Part]
	if source == "" || located.Offset > len(source) {
		return fault
	}
	before := source[:located.Offset]
	rest, _, _ := strings.Cut(source[located.Offset:], "\n")
	_, size := utf8.DecodeRuneInString(rest)
	fault.Before = before[strings.LastIndexByte(before, '\n')+1:]
	fault.At, fault.After = cmp.Or(rest[:size], " "), rest[size:]
	return fault
}

// removeMetric drops the definition at the cursor, unless another one needs it.
func (s *Session) removeMetric(Action) {
	at := s.ownMetric()
	basis := s.view.Basis
	basis.Defined = slices.Delete(slices.Clone(basis.Defined), at, at+1)
	s.tryBasis(basis)
}

// tryBasis goes to other metrics if all of the viewer's own work under them.
func (s *Session) tryBasis(basis view.Basis) {
	if _, err := s.profile.subject(basis); err != nil {
		s.fail(errors.New("nothing was changed, because " + err.Error()))
		return
	}
	s.rebase(basis)
}
