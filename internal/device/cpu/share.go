package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// piecesPerWorker is the least work that repays waking a thread.
const piecesPerWorker = 2

// workersFor is the number of goroutines that some whole pieces are worth.
func workersFor(pieces int) int {
	if pieces < 2*piecesPerWorker {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), pieces/piecesPerWorker)
}

// share lets workers, the caller among them, take pieces until none is left.
func share(pieces, workers int, run func(piece int)) {
	var taken atomic.Int64
	work := func() {
		for piece := taken.Add(1) - 1; piece < int64(pieces); piece = taken.Add(1) - 1 {
			run(int(piece))
		}
	}
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
