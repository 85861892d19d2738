package conform

import (
	"math"

	"github.com/halfulp/halfulp/internal/audit"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/impl"
	"github.com/halfulp/halfulp/internal/judge"
	"github.com/halfulp/halfulp/internal/report"
	"github.com/halfulp/halfulp/internal/spec"
)

func (r *Request) declared(subnormals impl.Subnormals) spec.Declared {
	return spec.Declared{Subnormals: subnormals, BuildOptions: r.BuildOptions, Flush: r.Flush}
}

// candidate holds f to its limit, which it describes in result.
func (c *checker) candidate(t task, f *impl.Function, result *report.Result) judge.Candidate {
	held := judge.Candidate{Name: c.Impl, Impl: f.Call}
	use := func(l *spec.Limit) {
		held.Bound.Rule, result.Source, result.Caveat = l.Rule, l.Source, l.Caveat
		if l.Binding {
			result.Limit = l.Text
		}
	}
	promise := func(b funcs.Bound) { held.Bound, result.Limit = audit.JudgeBound(b), b.String() }
	switch {
	case c.MaxULP != nil:
		promise(funcs.Bound{MaxULP: *c.MaxULP})
	case c.spec != nil:
		held.LanesMayDiffer = true // no specification forbids it
		if l, ok := c.spec.Limit(t.Subject, c.declared(f.Subnormals)); ok {
			use(l)
		} else {
			held.Bound.Rule, result.Caveat = measureOnly{}, c.spec.Name+" has no limit for this"
		}
	case c.kind() != Own:
		held.Bound.Rule, held.LanesMayDiffer = measureOnly{}, true
	case t.IsGeometric():
		use(spec.OwnGeometric(t.Subject, t.tier.String()))
	default:
		own, _ := funcs.Lookup(t.Name)
		promise(own.Bound(t.Type, t.tier))
	}
	return held
}

// measureOnly is the rule that no result breaks.
type measureOnly struct{}

func (measureOnly) Covers([]float64) bool      { return true }
func (measureOnly) Box() ([]judge.Range, bool) { return nil, true }
func (measureOnly) Safe() float64              { return math.Inf(1) }

func (measureOnly) Judge(e *judge.Evidence) judge.Verdict {
	return judge.Verdict{Measured: e.Want.Error(e.Got), Limit: math.Inf(1)}
}
