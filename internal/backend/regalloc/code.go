// Package regalloc assigns registers to straight-line vector code with detours.
// It knows no instruction set: a back end says what each instruction needs, and
// receives the instructions again with registers, loads and spills.
package regalloc

// Class is a register file.
type Class uint8

// The register files. None marks an absent result or temporary.
const (
	None Class = iota
	Vector
	Mask
	classCount
)

// Value is a virtual register, written once. The zero Value is no value.
type Value int32

// Sources are the values that an instruction reads.
type Sources [4]Value

// Flow says how an instruction affects control.
type Flow uint8

// A detour is the code from an Enter to its Leave, which may be skipped as a whole.
// Values that it computes may be used afterwards; they hold garbage if it was skipped.
const (
	Straight Flow = iota
	Enter
	Leave
)

// Inst is an instruction. Op is the back end's own description of it.
type Inst[Op comparable] struct {
	Op  Op
	Src Sources
	// Class is that of the result. An instruction without a result is kept for its effect.
	Class Class
	// Temp asks for a register to clobber. It and the result then differ from every source.
	Temp Class
	// Tied has a bit for each source that could double as the result. If any, one must.
	Tied uint8
	// Memory has a bit for each source that could be read from memory. At most one is.
	Memory uint8
	Flow   Flow

	dst Value
}

type valueInfo struct {
	class    Class
	constant bool
	offset   int32 // of a constant
}

// Code is a list of instructions under construction. Equal instructions are merged.
type Code[Op comparable] struct {
	insts     []Inst[Op]
	values    []valueInfo
	known     map[Inst[Op]]Value
	constants map[valueInfo]Value
	detours   []int // where each open detour starts
}

// NewCode returns an empty list.
func NewCode[Op comparable]() *Code[Op] {
	return &Code[Op]{values: make([]valueInfo, 1), known: map[Inst[Op]]Value{}, constants: map[valueInfo]Value{}}
}

func (c *Code[Op]) newValue(info valueInfo) Value {
	c.values = append(c.values, info)
	return Value(len(c.values) - 1)
}

// Constant returns the value that is always to be found at an offset in the back end's pool.
func (c *Code[Op]) Constant(class Class, offset int32) Value {
	info := valueInfo{class, true, offset}
	if c.constants[info] == 0 {
		c.constants[info] = c.newValue(info)
	}
	return c.constants[info]
}

// Add appends in and returns its result. Loads are merged too, so stores must come last.
func (c *Code[Op]) Add(in Inst[Op]) Value {
	switch in.Flow {
	case Enter:
		c.detours = append(c.detours, len(c.insts))
	case Leave:
		last := len(c.detours) - 1
		for _, inside := range c.insts[c.detours[last]:] {
			inside.dst = 0
			delete(c.known, inside)
		}
		c.detours = c.detours[:last]
	}
	if in.Class != None {
		if v, ok := c.known[in]; ok {
			return v
		}
		v := c.newValue(valueInfo{class: in.Class})
		c.known[in], in.dst = v, v
	}
	c.insts = append(c.insts, in)
	return in.dst
}

// readers counts the live instructions that read each value. An instruction is dead if
// it has a result that none reads.
func (c *Code[Op]) readers() []int32 {
	counts := make([]int32, len(c.values))
	for i := len(c.insts) - 1; i >= 0; i-- {
		if in := &c.insts[i]; in.dst == 0 || counts[in.dst] > 0 {
			for _, v := range in.Src {
				if v != 0 {
					counts[v]++
				}
			}
		}
	}
	return counts
}

// uses returns, for each value, the positions of the live instructions that read it.
func (c *Code[Op]) uses() [][]int32 {
	counts, total := c.readers(), int32(0)
	for _, n := range counts {
		total += n
	}
	uses, store := make([][]int32, len(c.values)), make([]int32, total)
	for v, n := range counts {
		uses[v], store = store[:0:n], store[n:]
	}
	for i := range c.insts {
		if in := &c.insts[i]; in.dst == 0 || counts[in.dst] > 0 {
			for _, v := range in.Src {
				if v != 0 {
					uses[v] = append(uses[v], int32(i))
				}
			}
		}
	}
	return uses
}

// Pressure returns the most vectors that are alive at once, constants aside.
func (c *Code[Op]) Pressure() int {
	change := make([]int, len(c.insts))
	uses := c.uses()
	for i := range c.insts {
		if in := &c.insts[i]; in.Class == Vector && len(uses[in.dst]) > 0 {
			change[i]++
			change[uses[in.dst][len(uses[in.dst])-1]]--
		}
	}
	alive, most := 0, 0
	for _, d := range change {
		alive += d
		most = max(most, alive)
	}
	return most
}
