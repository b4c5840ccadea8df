package main

import (
	"fmt"
	"runtime"
	"time"

	"cubist/cube/text"
)

type row struct {
	cubist, yardstick, peer cost
	yardstickName           string
	peerStopped, peerFailed bool
}

func printHeader() {
	fmt.Printf("%s on %s/%s with %d cores. Memory is the peak of RssAnon.\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	fmt.Println("| Shape | Measure | cubist | Its memory | Yardstick | CubeLib | Its memory | CubeLib ÷ cubist |")
	fmt.Println("| --- | --- | --: | --: | --: | --: | --: | --: |")
}

func (r row) print(shape, measure string) {
	peer, ratio := seconds(r.peer.time), fmt.Sprintf("%.1f", r.peer.time.Seconds()/r.cubist.time.Seconds())
	switch {
	case r.peerFailed:
		peer, ratio = "failed", text.Dash
	case r.peerStopped:
		peer, ratio = "over "+peer, "over "+ratio
	case r.peer.time == 0:
		peer, ratio = text.Dash, text.Dash
	}
	fmt.Printf("| %s | %s | %s | %s | %s %s | %s | %s | %s |\n", shape, measure, seconds(r.cubist.time),
		megabytes(r.cubist.memory), r.yardstickName, seconds(r.yardstick.time), peer, megabytes(r.peer.memory), ratio)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3g s", d.Seconds()) }

func megabytes(bytes int64) string {
	if bytes == 0 {
		return text.Dash
	}
	return text.Whole(int((bytes+500_000)/1_000_000)) + " MB"
}
