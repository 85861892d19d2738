//go:build !noasm

package native

import "unsafe"

// These take a whole number of vectors, and touch four fields of each record.

//go:noescape
func unzip32(records unsafe.Pointer, step int, runs unsafe.Pointer, offsets *[3]int, n int)

//go:noescape
func zip32(records unsafe.Pointer, step int, runs unsafe.Pointer, offsets *[3]int, n int)

//go:noescape
func unzip64(records unsafe.Pointer, step int, runs unsafe.Pointer, offsets *[3]int, n int)

//go:noescape
func zip64(records unsafe.Pointer, step int, runs unsafe.Pointer, offsets *[3]int, n int)

var canTranspose = HasAVX2()

// Run moves as many of the first records as it can with vectors, and returns their number.
func (t Transposition) Run() int {
	const vector = 32
	n := t.Count
	if t.Fields < 4 {
		// A vector reaches into the next record, which must be ours and come later.
		if t.Fields < 2 || t.RecordStep != t.Fields*t.Size {
			return 0
		}
		n--
	}
	if !canTranspose || t.Size < 4 || n*t.Size < vector {
		return 0
	}
	offsets := [3]int{t.RunStep, min(2, t.Fields-1) * t.RunStep, (t.Fields - 1) * t.RunStep}
	switch {
	case t.Size == 4 && t.ToRuns:
		n &= -8
		unzip32(t.Records, t.RecordStep, t.Runs, &offsets, n)
	case t.Size == 4:
		n &= -8
		zip32(t.Records, t.RecordStep, t.Runs, &offsets, n)
	case t.ToRuns:
		n &= -4
		unzip64(t.Records, t.RecordStep, t.Runs, &offsets, n)
	default:
		n &= -4
		zip64(t.Records, t.RecordStep, t.Runs, &offsets, n)
	}
	return n
}
