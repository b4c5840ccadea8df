package tracing

import "cubist/measure/otf2"

// intern returns the ID of the definition with a key, and appends it to its list if it is the first.
func intern[K comparable, ID ~int32, T any](ids map[K]ID, key K, list *[]T, definition T) ID {
	id, known := ids[key]
	if !known {
		id, *list = ID(len(*list)), append(*list, definition)
		ids[key] = id
	}
	return id
}

// get looks an ID up in a table, which has None for all that it lacks.
func get[From, To ~int32](table []To, id From) To {
	if id < 0 || int(id) >= len(table) {
		return otf2.None
	}
	return table[id]
}

func set[ID ~int32](table *[]ID, from, to ID) {
	*table = padded(*table, int(from)+1-len(*table))
	(*table)[from] = to
}

func padded[ID ~int32](table []ID, more int) []ID {
	for range more {
		table = append(table, otf2.None)
	}
	return table
}
