package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var limits = Limits{Bytes: 1 << 20, Entries: 20}

// A member is a file, or a link of some kind to its content.
type member struct {
	name, content string
	kind          byte
}

func tarOf(members ...member) []byte {
	var file bytes.Buffer
	archive := tar.NewWriter(&file)
	for _, m := range members {
		if m.kind != 0 {
			_ = archive.WriteHeader(&tar.Header{Name: m.name, Typeflag: m.kind, Linkname: m.content})
		} else {
			_ = archive.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.content)), Mode: 0o4777})
			_, _ = archive.Write([]byte(m.content))
		}
	}
	_ = archive.Close()
	return file.Bytes()
}

func gzipped(content []byte) []byte {
	var file bytes.Buffer
	packed := gzip.NewWriter(&file)
	_, _ = packed.Write(content)
	_ = packed.Close()
	return file.Bytes()
}

func zipOf(members ...member) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate}
		if m.kind != 0 {
			header.SetMode(fs.ModeSymlink)
		}
		w, _ := archive.CreateHeader(header)
		_, _ = w.Write([]byte(m.content))
	}
	_ = archive.Close()
	return file.Bytes()
}

func archivesOf(members ...member) map[string][]byte {
	return map[string][]byte{"a.tar": tarOf(members...), "a.TAR.GZ": gzipped(tarOf(members...)), "a.zip": zipOf(members...)}
}

// add unpacks into a folder deep within another, and describes all that the outer one then has.
// It fails the test if anything is no plain file of the inner one, or if the limits were passed.
func add(t *testing.T, name string, content []byte) (files string, err error) {
	t.Helper()
	outer := t.TempDir()
	inner := filepath.Join(outer, "x", "y", "inner")
	if err := os.MkdirAll(inner, 0o700); err != nil {
		t.Fatal(err)
	}
	folder, _ := Into(inner, limits)
	defer folder.Close()
	err = folder.Add(name, bytes.NewReader(content))
	var found []string
	total := 0
	_ = filepath.Walk(outer, func(path string, info fs.FileInfo, _ error) error {
		if within, inside := strings.CutPrefix(path, inner+string(filepath.Separator)); inside && info.Mode() == 0o600 {
			written, _ := os.ReadFile(path)
			found, total = append(found, fmt.Sprintf("%s=%.10s", filepath.ToSlash(within), written)), total+len(written)
		} else if !info.IsDir() {
			t.Errorf("%s made %s, %v", name, path, info.Mode())
		}
		return nil
	})
	if int64(total) > limits.Bytes || len(found) > limits.Entries {
		t.Errorf("%s made %d files with %d bytes", name, len(found), total)
	}
	return strings.Join(found, " "), err
}

func TestArchivesUnpackIntoAFolderOfTheirName(t *testing.T) {
	for name, archive := range archivesOf(member{name: "./run/x", content: "1"}, member{name: `run\y`, content: "2"}, member{name: "in.zip"}) {
		if got, err := add(t, name, archive); got != "a/in.zip= a/run/x=1 a/run/y=2" || err != nil {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
	if got, err := add(t, "a.tar", tarOf(member{name: "x", content: "1"}, member{"y", "./x", tar.TypeLink})); got != "a/x=1 a/y=1" || err != nil {
		t.Errorf("a hard link: %s, %v", got, err)
	}
}

func TestNoMemberLeavesItsFolder(t *testing.T) {
	for _, path := range []string{"../x", "../../../x", "run/../../x", `..\..\x`, filepath.Join(t.TempDir(), "x"), "a\nb", strings.Repeat("a/", 17) + "x"} {
		archives := archivesOf(member{name: path})
		archives[path] = nil
		for name, archive := range archives {
			got, err := add(t, name, archive)
			if _, isFault := errors.AsType[Fault](err); !isFault || got != "" {
				t.Errorf("%q in %s: %s, %v", path, name, got, err)
			}
		}
	}
	for name, archive := range archivesOf(member{"out", "../../..", tar.TypeSymlink}, member{"pipe", "", tar.TypeFifo}, member{name: "out/x"}) {
		if got, err := add(t, name, archive); got != "a/out/x=" || err != nil {
			t.Errorf("a link in %s: %s, %v", name, got, err)
		}
	}
}

func TestUnpackingHasBounds(t *testing.T) {
	zeros := strings.Repeat("\x00", 3<<20)
	var files, links, copies []member
	for i := range 30 {
		files, links = append(files, member{name: fmt.Sprint(i)}), append(links, member{fmt.Sprint(i), "x", tar.TypeSymlink})
		copies = append(copies, member{fmt.Sprint(i), "x", tar.TypeLink})
	}
	for what, archives := range map[string]map[string][]byte{
		"bytes": archivesOf(member{name: "x", content: zeros}), "files": archivesOf(files...), "links": archivesOf(links...),
		"folders":    archivesOf(member{name: strings.Repeat("a/", 12) + "x"}, member{name: strings.Repeat("b/", 12) + "x"}),
		"a file":     {"x": []byte(zeros)},
		"padding":    {"a.tgz": gzipped([]byte(zeros))},
		"hard links": {"a.tar": tarOf(append([]member{{name: "x", content: zeros[:200_000]}}, copies[:8]...)...)},
	} {
		for name, archive := range archives {
			if _, err := add(t, name, archive); !errors.Is(err, ErrTooLarge) {
				t.Errorf("%s in %s: %v", what, name, err)
			}
		}
	}
}

func TestADamagedArchiveIsTheSendersFault(t *testing.T) {
	one := member{name: "x", content: strings.Repeat("cubist", 500)}
	cases := archivesOf(one)
	for name, archive := range cases {
		cases[name] = archive[:len(archive)/2]
	}
	cases["twice.tar"], cases["both.tar"] = tarOf(one, one), tarOf(one, member{name: "x/y"})
	cases["checksum.tgz"], cases["text.tar.zst"] = gzipped(tarOf(one)), []byte("plain text")
	cases["checksum.tgz"][len(cases["checksum.tgz"])-5]++
	for name, archive := range cases {
		_, err := add(t, name, archive)
		if _, isFault := errors.AsType[Fault](err); !isFault || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzAdd(f *testing.F) {
	for name, archive := range archivesOf(member{name: "run/x", content: "1"}, member{"y", "run/x", tar.TypeLink}) {
		f.Add(name, archive)
	}
	f.Fuzz(func(t *testing.T, name string, content []byte) { _, _ = add(t, name, content) })
}
