// Command bench writes the profiles that benchmarks run on.
package main

import (
	"fmt"
	"os"

	"cubist/cube/synth"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "generate" {
		fmt.Fprintln(os.Stderr, "usage: bench generate DIR")
		os.Exit(2)
	}
	if err := generate(os.Args[2], synth.Shapes); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
