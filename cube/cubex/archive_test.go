package cubex_test

import (
	"strings"
	"testing"
)

func TestArchivesOfEveryWriterOpen(t *testing.T) {
	block, compressed := strings.Repeat("x", 512), compressedData(little, plainRows...)
	index := tarMember("0.index", sparseIndexOf(little, 0, 1))
	for name, file := range map[string]string{
		"wrong checksums":             tarOf(plainAnchor, plainValues),
		"anchor first":                tarMember("anchor.xml", plainAnchor) + plainValues + zeroBytes(1024),
		"gzipped anchor":              tarOf(gzipped(plainAnchor), plainValues),
		"gzipped archive":             gzipped(tarOf(plainAnchor, plainValues)),
		"names with a folder":         tarOf(plainAnchor, strings.ReplaceAll(plainValues, "0.data\x00\x00", "./0.data")),
		"a member twice":              tarOf(plainAnchor, tarMember("0.data", "old"), plainValues),
		"standard padding of a block": tarOf(plainAnchor, tarMember("notes", block), plainValues),
		"CubeW's padding of a block":  tarOf(plainAnchor, tarMember("notes", block), zeroBytes(512), plainValues),
		"PAX record without a size": tarOf(plainAnchor,
			tarHeader("PaxHeader", 'x', 11)+"11 mtime=1\n"+zeroBytes(501), plainValues),
		"CubeW's size of compressed data": tarOf(plainAnchor,
			tarHeader("0.data", '0', 11+32)+compressed+zeroBytes(-len(compressed)&511), index),
		"room for rows that are not stored": tarOf(anchorXML("main(a b)", metricXML(0, "time", "INCLUSIVE", "FLOAT")),
			index, tarMember("0.data", plainData(plainRows[0], plainRows[1], doubles(7, 7)))),
	} {
		t.Run(name, func(t *testing.T) {
			exclusive, _, byLocation := numbersOf(t, readFixture(t, file), "time")
			expectNumbers(t, "exclusive", exclusive[:2], 27, 3)
			expectNumbers(t, "by location", byLocation, 10, 20)
		})
	}
}
