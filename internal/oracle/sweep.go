package oracle

import (
	"math"
	"sync"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/oracle/ball"
)

// Position places an exact value on the scale of its type's encodings, in fixed point:
// a value a quarter of the way from encoding b to b+1 is at b·Step + Step/4.
// Between neighbours, and within a binade, a difference of positions is an error in ULP.
type Position int64

const (
	// Step is the distance between neighbouring encodings.
	Step Position = 1 << 24
	// Unsure marks a value too near a midpoint, or overflow, to place: ask Eval.
	Unsure Position = -1 << 60
	// NaN marks a result that is NaN.
	NaN Position = -1 << 61
)

// Shape says how a Block's results run.
type Shape uint8

// The shapes. In the first two, the exact values are within the tolerance of the rounded ones.
const (
	Constant Shape = iota // every result rounds to Block.Bits
	Identity              // every result rounds to the last argument
	Varied
)

// Block holds the results for consecutive encodings of a function's last argument.
type Block struct {
	First uint64 // the first encoding
	Len   int
	Shape Shape
	Bits  uint64
	// Tolerance bounds the error of each position. No placed value is that near a midpoint.
	Tolerance Position
	// Inside promises that the spacing stays the same for Margin steps around every result.
	Inside bool

	typ       dtype.Type
	positions []Position
	filled    bool
	sweeper   *Sweeper
	// sought and sided say that FindSide has run, and that it succeeded.
	sought, sided bool
	overflow      *Answer // if FindSide found every result to be this
}

// Margin is the room, in encodings, on each side of the results of a block that is Inside.
const Margin = 64

// Positions returns the position of each result.
func (b *Block) Positions() []Position {
	if !b.filled {
		at, step := Position(b.Bits)*Step, Position(0)
		if b.Shape == Identity {
			at, step = Position(b.First)*Step, Step
		} else if b.typ.IsNaN(b.Bits) {
			at = NaN
		}
		for i := range b.positions {
			b.positions[i] = at
			at += step
		}
		b.filled = true
	}
	return b.positions
}

const (
	maxBlock = 4096
	minBlock = 32 // the shortest run worth a polynomial
	// runTolerance is how near its rounded value a result must be to join a run.
	runTolerance = Step >> 12
)

// Sweeper finds one result of a function for many neighbouring inputs, far faster than Eval.
// It serves every type but f64, and one goroutine at a time.
type Sweeper struct {
	f         *Function
	result    *Result
	index     int // of the result
	t, out    dtype.Type
	visit     func(*Block)
	block     Block
	positions [maxBlock]Position
	last      [maxBlock]float64
	values    [maxBlock]float64
}

// Sweeper returns a Sweeper for the given result of f in type t.
func (f *Function) Sweeper(t dtype.Type, result int) *Sweeper {
	r := &f.Results[result]
	return &Sweeper{f: f, result: r, index: result, t: t, out: r.Kind.In(t)}
}

// Sweep calls visit, in order, with blocks that cover n encodings of the last argument from first on.
// The other arguments come from a. A block is valid only during its call.
func (s *Sweeper) Sweep(a Args, first uint64, n int, visit func(*Block)) {
	s.visit = visit
	smooth := s.t == dtype.F32 && len(s.f.Args) == 1 && s.f.Args[0] == Float
	for n > 0 {
		size := min(n, maxBlock)
		if smooth {
			for size = maxBlock; size > n || first%uint64(size) != 0; {
				size /= 2
			}
			s.aligned(first, size)
		} else {
			s.pointwise(a, first, size)
		}
		first, n = first+uint64(size), n-size
	}
}

// aligned covers an aligned run of float32 encodings, which therefore share a binade.
func (s *Sweeper) aligned(first uint64, n int) {
	shortest := minBlock
	if s.result.Rough != nil {
		shortest *= 16 // below this, fitting costs more than Rough
	}
	switch {
	case n >= minBlock && (s.specialRun(first, n) || s.polynomial(first, n)):
		s.visit(&s.block)
	case n > shortest && (s.result.Formula != nil || n > 8*minBlock):
		s.aligned(first, n/2)
		s.aligned(first+uint64(n/2), n/2)
	default:
		s.pointwise(Args{}, first, n)
	}
}

func (s *Sweeper) begin(first uint64, n int, shape Shape, tolerance Position) *Block {
	s.block = Block{
		First: first, Len: n, Shape: shape, Tolerance: tolerance,
		typ: s.out, positions: s.positions[:n], filled: shape == Varied, sweeper: s,
	}
	return &s.block
}

// specialRun recognises a run that Special settles throughout.
func (s *Sweeper) specialRun(first uint64, n int) bool {
	var bits uint64
	constant, identity := true, s.out == s.t
	for _, i := range [...]int{0, n - 1, n/2 - 1} {
		x := first + uint64(i)
		v, ok := s.result.Special(s.t, Args{Decode(s.t, x)})
		if !ok {
			return false
		}
		answer, ok := v.round(s.out)
		overflows := s.out.IsFloat() && answer.unit > s.t.MaxExp()-s.t.FractionBits()
		if !ok || !overflows && math.Abs(answer.offset) > float64(runTolerance/4)/float64(Step) {
			return false
		}
		if i == 0 {
			bits = answer.Bits
		}
		constant = constant && answer.Bits == bits
		identity = identity && answer.Bits == x
	}
	switch {
	case constant:
		s.begin(first, n, Constant, runTolerance).Bits = bits
	case identity:
		s.begin(first, n, Identity, runTolerance)
	}
	return constant || identity
}

var halfValues = map[dtype.Type]func() []float64{dtype.F16: allValues(dtype.F16), dtype.BF16: allValues(dtype.BF16)}

func allValues(t dtype.Type) func() []float64 {
	return sync.OnceValue(func() []float64 {
		values := make([]float64, 1<<16)
		for i := range values {
			values[i] = Decode(t, uint64(i))
		}
		return values
	})
}

// pointwise estimates each result by itself.
func (s *Sweeper) pointwise(a Args, first uint64, n int) {
	index := len(s.f.Args) - 1
	last, values := s.last[:n], s.values[:n]
	if t := s.f.Args[index].In(s.t); t.IsHalf() {
		last = halfValues[t]()[first:][:n]
	} else {
		for i := range last {
			last[i] = Decode(t, first+uint64(i))
		}
	}
	switch plain := s.result.Plain; {
	case plain != nil:
		for i, x := range last {
			a[index] = x
			values[i] = plain(s.t, a[0], a[1], a[2])
		}
	case s.result.Rough != nil:
		s.result.Rough(values, last, a)
	default:
		for i, x := range last {
			a[index] = x
			values[i] = s.result.estimate(s.t, a).rough()
		}
	}
	s.begin(first, n, Varied, 2+Position(RoughError*2*float64(Step<<s.t.Precision()))).place(values)
	s.visit(&s.block)
}

// place turns values into positions.
func (b *Block) place(values []float64) {
	t, positions := b.typ, b.positions[:len(values)]
	if !t.IsFloat() {
		for i, v := range values {
			positions[i] = Position(uint64(int64(v))&t.Mask()) * Step
			if v == Declined {
				positions[i] = Unsure
			}
		}
		return
	}
	var (
		normal   = ball.Pow2(t.MinExp())
		largest  = Decode(t, t.InfBits()-1)
		infinite = ball.Pow2(t.MaxExp() + 1)
		perStep  = float64(Step) * ball.Pow2(-leastExp(t))
		rebias   = uint64(1023-t.MaxExp()) << 52
		shift    = uint(52-24-t.FractionBits()) & 63
		sign     = Position(t.SignBit()) * Step
		overflow = Position(t.InfBits()) * Step
	)
	for i, v := range values {
		var at Position
		switch size := math.Abs(v); {
		case size < normal:
			at = Position(size * perStep)
		case size <= largest:
			at = Position((math.Float64bits(size) - rebias) >> shift)
		case size >= infinite && v != Declined:
			at = overflow
		case math.IsNaN(v):
			positions[i] = NaN
			continue
		default:
			positions[i] = Unsure
			continue
		}
		positions[i] = unlessNearMidpoint(at|sign&Position(int64(math.Float64bits(v))>>63), b.Tolerance)
	}
}

func unlessNearMidpoint(at, tolerance Position) Position {
	if (at+Step/2+tolerance)&(Step-1) <= 2*tolerance {
		return Unsure
	}
	return at
}
