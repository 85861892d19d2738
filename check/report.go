package check

import (
	"io"
	"strings"

	"github.com/halfulp/halfulp/internal/oracle"
	"github.com/halfulp/halfulp/internal/report"
)

// Report is what a check found. Its writers give more than its fields do.
type Report struct {
	Results []Result
	whole   report.Report
}

// Result is what was found of one function in one type.
type Result struct {
	Function, Type string
	Width          int
	Tier           string // of halfulp's own functions
	// Limit is in words. It is empty if the errors were only measured.
	Limit string
	// Skipped says why nothing was tried, if nothing was.
	Skipped string
	// Failed reports a violation, a crash or a hang.
	Failed bool

	Inputs, Violations uint64
	// WorstULP is the largest error, from the exact value, and WorstInput has its arguments.
	WorstULP   float64
	WorstInput []float64
}

func newReport(whole *report.Report) *Report {
	r := &Report{whole: *whole}
	for _, found := range whole.Results {
		result := Result{
			Function: found.Name, Type: found.Type.String(), Width: found.Width, Tier: found.Tier,
			Limit: found.Limit, Skipped: found.Skipped, Failed: found.Status() == report.Failed,
			Inputs: found.Found.Inputs, Violations: found.Found.Violations, WorstULP: found.Found.Worst.Error,
		}
		if args, _ := found.Signature(); result.WorstULP > 0 {
			for i, t := range args {
				result.WorstInput = append(result.WorstInput, oracle.Decode(t, found.Found.Worst.Input[i]))
			}
		}
		r.Results = append(r.Results, result)
	}
	return r
}

// Failed reports whether any result did.
func (r *Report) Failed() bool { return r.whole.Failed() }

// String is the table that the command prints.
func (r *Report) String() string {
	var text strings.Builder
	table := report.NewTable(&text)
	table.Heading(&r.whole)
	for i := range r.whole.Results {
		table.Row(&r.whole, &r.whole.Results[i])
	}
	_ = table.Finish(&r.whole) // a Builder cannot fail
	return text.String()
}

// WriteJSON writes the form that "halfulp diff" and "halfulp merge" read.
func (r *Report) WriteJSON(w io.Writer) error { return r.whole.WriteJSON(w) }

// WriteJUnit writes JUnit XML, with a test case for each result.
func (r *Report) WriteJUnit(w io.Writer) error { return r.whole.WriteJUnit(w) }

// WriteHTML writes one self-contained page, which plots each result's error against its input.
func (r *Report) WriteHTML(w io.Writer) error { return r.whole.WriteHTML(w) }
