package cubex_test

import (
	"runtime"
	"strings"
	"testing"

	"cubist/cube/cubex"
)

// failureOf returns the message for a file, which may come only when its values are read.
func failureOf(t *testing.T, file string) string {
	e, err := cubex.Read("test.cubex", []byte(file))
	if err == nil {
		err = queryEverything(e)
	}
	if err == nil {
		return ""
	}
	if !strings.HasPrefix(err.Error(), "test.cubex: ") {
		t.Errorf("the message does not name the file: %v", err)
	}
	return err.Error()
}

// damagedFiles maps what the message has to say to the file.
func damagedFiles() map[string]string {
	anchor := func(oldNew ...string) string { return tarOf(edited(plainAnchor, oldNew...), plainValues) }
	values := func(index, data string) string { return tarOf(plainAnchor, rowMembers("0", index, data)) }
	index, data := sparseIndexOf(little, 0, 1), plainData(plainRows...)
	stream := compressedData(little, plainRows...)
	another := func(id int, name string) string { return metricXML(id, name, "", "DOUBLE") + "</metrics>" }
	return map[string]string{
		"only 5 bytes":              "hello",
		"not a CUBE or TAU profile": strings.Repeat("hello", 200),
		"git lfs pull":              "version https://git-lfs.github.com/spec/v1",
		"only the anchor":           plainAnchor,
		"has no anchor.xml":         plainValues + zeroBytes(1024),
		"no tar header at byte":     tarOf(plainAnchor, plainValues, strings.Repeat("x", 512)),
		"should have 8000000000":    tarOf(plainAnchor, tarHeader("0.data", '0', 8e9)),
		"inside its gzip data":      tarOf(gzipped(plainAnchor)[:100]),
		"gzip data is damaged":      tarOf("\x1f\x8b" + plainAnchor),

		"does not start with <cube>":   tarOf("<html>"),
		`syntax version is "5.0"`:      anchor(`"4.4"`, `"5.0"`),
		"text ends inside <cube>":      anchor("</cube>", ""),
		"line 4: </nam> stands where":  anchor("</name>", "</nam>"),
		"defines no metric":            tarOf(anchorXML("main")),
		"defines no call path":         tarOf(anchorXML("", metricXML(0, "time", "", ""))),
		"nest more than 100 deep":      anchor("<metrics>", "<metrics>"+strings.Repeat("<metric>", 200)),
		`two metrics are named "time"`: anchor("</metrics>", another(1, "time")),
		`two metrics have the id "0"`:  anchor("</metrics>", another(0, "other")),
		"count must be from 1 to 256":  anchor("DOUBLE", "NDOUBLES(2000000000)"),
		"two regions have the id 0":    anchor(`region id="1"`, `region id="0"`),
		"calls region 9":               anchor(`calleeId="1"`, `calleeId="9"`),
		"ids of the 2 call paths":      anchor(`cnode id="1"`, `cnode id="2000000000"`),
		"ids of the 2 locations":       anchor(`location Id="1"`, `location Id="0"`),
		"not a whole number":           anchor(`location Id="1"`, `location Id="99999999999"`),
		"stands outside a process":     anchor("<system>", `<system><location Id="2"/>`),
		"places location 2":            tarOf(withTopology(`<coord locId="2">0 0</coord>`)),
		"outside its grid":             tarOf(withTopology(`<coord locId="0">0 3</coord>`)),
		"has a coordinate outside":     tarOf(withTopology(`<coord locId="0">0 0</coord><coord locId="1">2 0</coord>`)),
		"which is no cluster":          clusteredFile("1,3", "1,4"),

		"index does not start with": values("CUBEX", data),
		"unknown byte order":        values(edited(index, "\x01", "\x02"), data),
		"unknown format 2":          values(edited(denseIndexOf(little), "\x03", "\x02"), data),
		"fewer rows than it counts": values(index[:18]+"\xff\xff\xff\x7f", data),
		"lists row 2":               values(sparseIndexOf(little, 0, 2), data),
		"lists row 1":               values(sparseIndexOf(little, 1, 1), data),
		"data does not start with":  values(index, "DATA"),
		"16 bytes, not 2 rows":      values(index, plainData(plainRows[0])),
		"too short for a table":     values(index, stream[:11]+encoded(little, uint64(1<<31))),
		"lists 2 rows, and its":     values(index, compressedData(little, plainRows[0])),
		"lies outside its data":     values(index, stream[:27]+encoded(little, uint64(1<<60))+stream[35:]),
		"row 0 is damaged":          values(index, stream[:len(stream)-1]+"?"),
		"has more than 16 bytes":    values(sparseIndexOf(little, 0), compressedData(little, doubles(1, 2, 3))),

		"more values than the 2": withSeverity("FLOAT", `<row cnodeId="0">1 2 3</row>`),
		`"1,5" in the row`:       withSeverity("FLOAT", `<row cnodeId="0">1,5</row>`),
		`the cnodeId "2"`:        withSeverity("FLOAT", `<row cnodeId="2">1</row>`),
		`the metricId "3"`:       withSeverity("FLOAT", `</matrix><matrix metricId="3">`),
		`of the type "RATE"`:     withSeverity("RATE", ""),
	}
}

func TestDamageGetsAMessageAndNoHugeAllocation(t *testing.T) {
	for cause, file := range damagedFiles() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		message := failureOf(t, file)
		runtime.ReadMemStats(&after)
		if !strings.Contains(message, cause) || strings.Contains(message, "\n") {
			t.Errorf("got %q, want one line with %q", message, cause)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
			t.Errorf("%s: allocated %d bytes", cause, allocated)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, file := range []string{tarOf(plainAnchor, plainValues), tarMember("anchor.xml", plainAnchor) + plainValues} {
		for length := range len(strings.TrimRight(file, "\x00")) {
			if message := failureOf(t, file[:length]); !strings.Contains(message, "cut off") {
				t.Fatalf("cut to %d bytes: got %q", length, message)
			}
		}
	}
	for length := range len(plainAnchor) {
		if failureOf(t, tarOf(plainAnchor[:length], plainValues)) == "" {
			t.Fatalf("an anchor cut to %d bytes opens", length)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range damagedFiles() {
		f.Add(file)
	}
	f.Add(taskFile())
	f.Fuzz(func(t *testing.T, file string) { failureOf(t, file) })
}

// FuzzMembers spares the fuzzer the sizes in the tar headers.
func FuzzMembers(f *testing.F) {
	f.Add(plainAnchor, sparseIndexOf(little, 0, 1), compressedData(little, plainRows...))
	f.Add(withTopology(`<coord lgId="1">1 2</coord>`), denseIndexOf(big), plainData(plainRows...))
	f.Add(withSeverity("FLOAT", `<row cnodeId="0">1 2</row>`), "", "")
	for _, file := range []string{clusteredFile(), taskFile()} {
		f.Add(strings.TrimRight(file[strings.Index(file, "<?xml"):], "\x00"), denseIndexOf(little), plainData(plainRows...))
	}
	f.Fuzz(func(t *testing.T, anchor, index, data string) {
		failureOf(t, tarOf(anchor, rowMembers("0", index, data)))
	})
}
