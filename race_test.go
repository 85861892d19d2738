//go:build race

package halfulp

const raceDetector = true
