//go:build !unix

package library

import "io/fs"

func ownerOf(fs.FileInfo) string { return "" }
