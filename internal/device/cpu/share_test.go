package cpu

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestSharedPiecesRunOnceAndHelpersLeave(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for pieces := 1; pieces < 60; pieces++ {
				runs := make([]int, pieces)
				share(pieces, 2+caller, func(piece int) {
					time.Sleep(time.Duration(piece%3) * time.Microsecond)
					runs[piece]++
				})
				if slices.Min(runs) != 1 || slices.Max(runs) != 1 {
					t.Errorf("the pieces ran %v times", runs)
				}
			}
		})
	}
	callers.Wait()
	for deadline := time.Now().Add(time.Minute); idle.Load() != 0 || len(offers) != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d helpers and %d offers are left", idle.Load(), len(offers))
		}
	}
}
