package names

import "strings"

// tauTimer is a name such as `int main(int, char **) C [{f.c} {1,1}-{9,1}]`.
type tauTimer struct {
	label, file, line string
}

func parseTAUTimer(name string) (timer tauTimer, ok bool) {
	name = strings.TrimRight(name, " ")
	if !strings.HasSuffix(name, "}]") {
		return timer, false
	}
	label, place, _ := strings.Cut(name, " [{")
	file, lines, ok := strings.Cut(place, "} {")
	label = strings.TrimSpace(label)
	return tauTimer{
		label: label,
		file:  file[strings.LastIndexByte(file, '/')+1:],
		line:  lines[:identifierLength(lines)],
	}, ok && label != ""
}

// short keeps the place of loops and samples, since one routine has many of them under one label.
func (t tauTimer) short() string {
	for _, kind := range []string{"Loop: ", "[SAMPLE] ", "[UNWIND] "} {
		if routine, ok := strings.CutPrefix(t.label, kind); ok {
			return kind + shortenSymbol(routine) + " @" + t.file + ":" + t.line
		}
	}
	return shortenSymbol(t.label)
}
