package values

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/halfulp/halfulp/internal/number"
)

// commaEvidence gathers what tells apart the three meanings of a comma: between
// values, before decimals, and between thousands.
type commaEvidence struct {
	point, comma located // the first value with each mark
	notThousands bool    // some comma within a value cannot group thousands
	separates    bool    // some comma between values cannot be part of a number
}

var groupedThousands = regexp.MustCompile(`^[-+\x{2212}]?[1-9]\d{0,2},\d{3}$`)

// notePair looks at the values on each side of a separating comma.
func (e *commaEvidence) notePair(left, right string) error {
	if e.separates && !isZeroPadded(right) {
		return nil
	}
	whole, _, _ := strings.Cut(right, ".")
	if !isDigits(left) || !isNumber(left+"."+right) && !groupedThousands.MatchString(left+","+whole) {
		e.separates = true
	} else if isZeroPadded(right) && !isZeroPadded(left) {
		return fmt.Errorf("%s may be one number or two: write numbers without commas or leading zeros",
			number.Quote(left+","+right))
	}
	return nil
}

func isZeroPadded(cell string) bool {
	return len(cell) > 1 && cell[0] == '0' && '0' <= cell[1] && cell[1] <= '9'
}

// withDecimalPoint rewrites a decimal comma in cell, if the file keeps to them.
func (tab *table) withDecimalPoint(cell string) (string, error) {
	e := &tab.commas
	if e.point.line == 0 && strings.Contains(cell, ".") {
		e.point = located{tab.line, cell}
	}
	if strings.Contains(cell, ",") {
		rewritten := strings.Replace(cell, ",", ".", 1)
		if !isNumber(rewritten) {
			return "", fmt.Errorf("%s is not a number: leave out thousands separators, and use one separator between values", number.Quote(cell))
		}
		if e.comma.line == 0 {
			e.comma = located{tab.line, cell}
		}
		e.notThousands = e.notThousands || !groupedThousands.MatchString(cell)
		cell = rewritten
	}
	if e.point.line > 0 && e.comma.line > 0 {
		return "", fmt.Errorf("%s on line %d has a decimal point, but %s on line %d has a comma: use one of the two",
			number.Quote(e.point.text), e.point.line, number.Quote(e.comma.text), e.comma.line)
	}
	return cell, nil
}

// checkCommas refuses a file that has left the meaning of its commas open.
func (tab *table) checkCommas() error {
	e := &tab.commas
	switch {
	case tab.separator == ',' && tab.width == 2 && !e.separates && len(tab.separator.split(nil, tab.heading.text)) == 1:
		return fmt.Errorf("line %d names one column, but each row has one comma, which may mark decimals or thousands: rewrite the numbers without it, or name both columns",
			tab.heading.line)
	case e.comma.line == 0:
		return nil
	case !e.notThousands:
		return fmt.Errorf("line %d: the comma in %s may mark decimals or thousands: use a decimal point, and no thousands separator",
			e.comma.line, number.Quote(e.comma.text))
	case tab.separator == ';' && tab.heading.line == 0 && (tab.rows == 1 || tab.width == 1):
		// On the command line the same text is a matrix.
		return fmt.Errorf("line %d: %s may be one number or a row of two: write decimals with a point, or put each row on a line without semicolons",
			e.comma.line, number.Quote(e.comma.text))
	}
	return nil
}
