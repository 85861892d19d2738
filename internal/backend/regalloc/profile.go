package regalloc

import "slices"

// Profile sums up what code asks of a processor.
type Profile struct {
	Operations int
	Latency    int   // of the longest chain, in cycles
	Pressure   int   // see Code.Pressure
	Constants  []int // how often each is read, the most read first
}

// Profile measures code that has no dead instruction.
func (c *Code[Op]) Profile(latency func(*Op) int32) Profile {
	p := Profile{Operations: len(c.insts), Pressure: c.Pressure()}
	if len(c.insts) > 0 {
		p.Latency = int(slices.Max(c.deadlines(latency, func(*Op) bool { return false })))
	}
	for v, count := range c.readers() {
		if count > 0 && c.values[v].constant {
			p.Constants = append(p.Constants, int(count))
		}
	}
	slices.SortFunc(p.Constants, func(m, n int) int { return n - m })
	return p
}
