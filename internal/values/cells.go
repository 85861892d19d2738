package values

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
)

// separator parts the cells of a line. A space stands for any run of blanks.
type separator byte

const blanks = " \t"

var (
	// spreadsheetError matches what looks like a comment but stands for a value.
	spreadsheetError = regexp.MustCompile(`^#(N/A|DIV/0!|[A-Z]+[!?]|#+$)`)
	missingMarker    = regexp.MustCompile(`(?i)^(<?n/?a>?|null|none|nil|missing|undefined|true|false|[-?.])$`)
	quoted           = regexp.MustCompile(`"[^"]*"`)
	spaceInCell      = regexp.MustCompile(`[^ \t] +[^ \t]`)
)

// stripComment cuts line at a # that starts it or follows a blank.
// The fences around text pasted from Markdown count as comments too.
func stripComment(line string) string {
	if strings.HasPrefix(line, "```") {
		return ""
	}
	inQuotes := false
	for i := range len(line) {
		switch {
		case line[i] == '"':
			inQuotes = !inQuotes
		case line[i] != '#', inQuotes, i > 0 && line[i-1] != ' ' && line[i-1] != '\t':
		case !spreadsheetError.MatchString(line[i:]):
			return line[:i]
		}
	}
	return line
}

// separatorOf finds the separator in the first row.
func separatorOf(line string) separator {
	line = strings.Trim(quoted.ReplaceAllString(line, "0"), blanks)
	switch {
	case strings.Contains(line, ";"):
		return ';'
	case strings.Contains(line, "\t") && !strings.Contains(line, ",\t") && !spaceInCell.MatchString(line):
		return '\t'
	case strings.Contains(line, ","):
		return ','
	}
	return ' '
}

// split appends the cells of line, trimmed and unquoted, less empty ones at the end.
func (s separator) split(cells []string, line string) []string {
	start, inQuotes := 0, false
	for i := 0; i <= len(line); i++ {
		if i < len(line) {
			c := line[i]
			inQuotes = inQuotes != (c == '"')
			if inQuotes || c != byte(s) && (s != ' ' || c != '\t') {
				continue
			}
		}
		if cell := strings.TrimSpace(line[start:i]); cell != "" || s != ' ' {
			cells = append(cells, unquote(cell))
		}
		start = i + 1
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func unquote(cell string) string {
	if n := len(cell); n >= 2 && cell[0] == '"' && cell[n-1] == '"' {
		return strings.TrimSpace(cell[1 : n-1])
	}
	return cell
}

// isEmptyRow reports whether line has nothing but separators and empty cells.
func isEmptyRow(line string) bool {
	return !isBlankCell(line) && !strings.ContainsFunc(line, func(c rune) bool {
		return !unicode.IsSpace(c) && c != ',' && c != ';' && c != '"'
	})
}

// isBlankCell reports whether line is how CSV writers mark a missing value in a single column.
func isBlankCell(line string) bool { return strings.TrimSpace(line) == `""` }

// isHeading reports whether line is a title or names columns. A line that may
// be a damaged row is not, so that it is refused and not skipped.
func isHeading(line string) bool {
	between := separatorOf(line)
	if between == ' ' && strings.Contains(line, "\t") {
		between = '\t'
	}
	cells := between.split(nil, line)
	if between == ' ' && len(cells) > 0 {
		cells = cells[:1] // a title may go on to a number or a date
	}
	for _, cell := range cells {
		if !isName(cell) {
			return false
		}
	}
	return len(cells) > 0
}

func isName(cell string) bool {
	if isNumber(cell) || missingMarker.MatchString(cell) || spreadsheetError.MatchString(cell) {
		return false
	}
	digit, letter := strings.IndexFunc(cell, unicode.IsDigit), strings.IndexFunc(cell, unicode.IsLetter)
	return digit < 0 || 0 <= letter && letter < digit
}

func isNumber(cell string) bool {
	_, err := parseCell(dtype.F64, cell)
	return err == nil
}

// isDigits reports whether cell is a signed or unsigned run of decimal digits.
func isDigits(cell string) bool {
	return number.IsLiteral(cell) && strings.Trim(cell, "+-0123456789") == ""
}
