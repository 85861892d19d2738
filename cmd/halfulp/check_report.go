package main

import (
	"fmt"
	"io"

	"github.com/halfulp/halfulp/internal/audit"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/judge"
)

// checkReport prints a row as soon as it is known, so its columns have fixed widths.
type checkReport struct {
	out          io.Writer
	err          error
	rows, failed int
}

const checkColumns = "%-10s %-4s %-7s %-4s %-17s %9s %9s %14s  %s\n"

func (r *checkReport) printf(format string, args ...any) {
	if r.err == nil {
		_, r.err = fmt.Fprintf(r.out, format, args...)
	}
}

func (r *checkReport) heading(d device.Device) {
	r.printf("%s: %s\n", d.Name(), d.Description())
	r.printf(checkColumns, "function", "type", "tier", "", "bound (ULP)", "worst", "rounded", "inputs", "worst case")
}

func (r *checkReport) row(job audit.Job, tier funcs.Tier, found *judge.Report) {
	r.rows++
	verdict := "ok"
	if !found.Passed() {
		verdict = "FAIL"
		r.failed++
	}
	inputs := fmt.Sprint(found.Inputs)
	if job.Exhaustive() {
		inputs = "all " + inputs
	}
	worst := "none"
	if found.Worst.Error > 0 {
		worst = job.Describe(found.Worst)
	}
	r.printf(checkColumns, job.Func.Name, job.Type, tier, verdict, job.BoundOf(tier),
		audit.FormatError(found.Worst.Error), audit.FormatShare(found), inputs, worst)
	if !found.Passed() {
		r.printf("    %d violations, such as:\n", found.Violations)
	}
	for _, c := range found.Examples {
		r.printf("    %s: %s ULP, %v\n", job.Describe(c), audit.FormatError(c.Error), c.Fault)
	}
}

func (r *checkReport) finish() error {
	r.printf("%d passed, %d failed; \"rounded\" is the share of results that are correctly rounded\n", r.rows-r.failed, r.failed)
	if r.err == nil && r.failed > 0 {
		return errViolation
	}
	return r.err
}
