package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version has the tag or commit that Go has stamped into the binary.
func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s, built with %s for %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
