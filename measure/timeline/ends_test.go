package timeline

import (
	"math/rand/v2"
	"testing"

	"cubist/measure/otf2"
)

func TestPackedEndsKeepEveryBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		base, spread := random.Uint64(), random.UintN(65)
		near := func() uint64 { return base + random.Uint64()>>spread }
		var packed ends
		want := make([]end, random.IntN(3*blockEnds+1))
		for i := range want {
			want[i] = end{Time(near()), near(), uint32(near()), otf2.LocationID(near())}
			packed.add(want[i])
		}
		if packed.seal(); packed.count != len(want) {
			t.Fatalf("%d ends, want %d", packed.count, len(want))
		}
		for i, got := range packed.all() {
			if got != want[i] {
				t.Fatalf("end %d is %v, want %v", i, got, want[i])
			}
		}
	}
}
