//go:build !race

package halfulp

const raceDetector = false
