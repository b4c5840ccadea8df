package otf2

// imply replaces a calling context record by the next Enter or Leave that it implies, if any is left. The record is
// then read again, so a Position needs no queue of events, only the context that has been reached.
func (r *Reader) imply() bool {
	e, p, contexts := &r.event, &r.position, r.trace.Contexts
	if e.Context == None {
		return false
	}
	depth := func(id ContextID) int32 {
		if id == None {
			return 0
		}
		return contexts[id].Depth
	}
	current, target := p.context-1, e.Context
	kept := int64(depth(target)) - max(int64(e.Count)-1, 0)
	if e.Kind == CallingContextLeave {
		target = contexts[target].Parent
		kept = int64(depth(target))
	}
	switch {
	case !p.entering && current != None && (int64(depth(current)) > kept || !r.continues(current, target)):
		*e = Event{Time: e.Time, Kind: Leave, Region: contexts[current].Region, Implied: true}
		p.context = contexts[current].Parent + 1
	case depth(current) < depth(target):
		next := r.ancestor(target, depth(current)+1)
		*e = Event{Time: e.Time, Kind: Enter, Region: contexts[next].Region, Implied: true}
		p.context, p.entering = next+1, true
	default:
		p.context, p.entering = target+1, false
		return false
	}
	return true
}

func (r *Reader) ancestor(id ContextID, depth int32) ContextID {
	for r.trace.Contexts[id].Depth > depth {
		id = r.trace.Contexts[id].Parent
	}
	return id
}

// continues reports whether the regions on the way to target start with those on the way to current, which is no
// deeper. The contexts may still differ, by their source lines.
func (r *Reader) continues(current, target ContextID) bool {
	contexts := r.trace.Contexts
	for target = r.ancestor(target, contexts[current].Depth); current != target; {
		if contexts[current].Region != contexts[target].Region {
			return false
		}
		current, target = contexts[current].Parent, contexts[target].Parent
	}
	return true
}
