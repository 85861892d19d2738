package values

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
)

// table reads a text file a line at a time.
type table struct {
	elem dtype.Type
	out  *builder

	// columns, if set, has the type of each column in place of elem, and lines gets each row's line.
	columns []dtype.Type
	lines   []int

	line      int
	heading   located // the last heading above the first row
	title     located // the heading before that
	blankCell int     // the line of a lone "" after the last heading

	// The first row sets these.
	firstLine int
	separator separator
	indent    int // empty cells before the first value
	width     int

	rows   int
	cells  []string
	commas commaEvidence
}

// located is a piece of the file, and its line. The zero value means none.
type located struct {
	line int
	text string
}

func readText(r io.Reader, t dtype.Type) (Array, error) {
	return (&table{elem: t, out: newBuilder(t, 0)}).read(r)
}

func (tab *table) read(r io.Reader) (Array, error) {
	lines := newLineScanner(r)
	for lines.Scan() && lines.Err() == nil {
		if err := tab.addLine(lines.Text()); err != nil {
			return Array{}, err
		}
	}
	if err := lines.Err(); err != nil {
		return Array{}, fmt.Errorf("line %d: %w", tab.line+1, err)
	}

	switch {
	case tab.rows == 0 && tab.heading.line > 0:
		_, err := parseCell(tab.elem, strings.TrimSpace(tab.heading.text))
		return Array{}, fmt.Errorf("line %d: %w, and no line is a row of numbers", tab.heading.line, err)
	case tab.rows == 0:
		return Array{}, errors.New("there are no values")
	}
	if err := tab.checkCommas(); err != nil {
		return Array{}, err
	}
	if tab.rows == 1 || tab.width == 1 {
		return tab.out.array(tab.out.len), nil
	}
	return tab.out.array(tab.rows, tab.width), nil
}

func (tab *table) addLine(line string) error {
	tab.line++
	// Joined files have a byte-order mark on later lines too.
	line = stripComment(strings.TrimPrefix(line, "\ufeff"))
	switch {
	case isEmptyRow(line):
		return nil
	case tab.rows > 0:
		return tab.addRow(line)
	case isBlankCell(line):
		tab.blankCell = tab.line
		return nil
	case isHeading(line):
		tab.title, tab.heading, tab.blankCell = tab.heading, located{tab.line, line}, 0
		return nil
	case tab.blankCell > 0:
		return fmt.Errorf("line %d: %w", tab.blankCell, errMissing)
	}

	tab.firstLine, tab.separator = tab.line, separatorOf(line)
	cells := tab.separator.split(nil, line)
	if tab.separator == '\t' {
		tab.indent = leadingEmpty(cells)
	}
	tab.width = len(cells) - tab.indent
	if err := tab.addRow(line); err != nil {
		return err
	}
	return tab.checkHeading()
}

func (tab *table) addRow(line string) error {
	tab.cells = tab.separator.split(tab.cells[:0], line)
	if len(tab.cells) == 0 {
		return fmt.Errorf("line %d: %w", tab.line, errMissing)
	}
	if leadingEmpty(tab.cells) < tab.indent {
		return fmt.Errorf("line %d, column 1: %w", tab.firstLine, errMissing)
	}
	cells := tab.cells[tab.indent:]
	if tab.columns != nil {
		if len(cells) != len(tab.columns) {
			return fmt.Errorf("line %d has %s, not %d", tab.line, count(len(cells), "value"), len(tab.columns))
		}
		tab.lines = append(tab.lines, tab.line)
	}
	for i := range cells {
		bits, err := tab.parse(cells, i)
		if err != nil {
			return fmt.Errorf("line %d, column %d: %w", tab.line, tab.indent+i+1, err)
		}
		tab.out.add(bits)
	}
	if len(cells) != tab.width {
		return fmt.Errorf("line %d has %s, but line %d has %d", tab.line, count(len(cells), "value"), tab.firstLine, tab.width)
	}
	tab.rows++
	return nil
}

func (tab *table) parse(cells []string, i int) (uint64, error) {
	if tab.separator == ',' && i > 0 {
		if err := tab.commas.notePair(cells[i-1], cells[i]); err != nil {
			return 0, err
		}
	}
	cell, err := tab.withDecimalPoint(cells[i])
	if err != nil {
		return 0, err
	}
	if tab.columns != nil {
		return parseRecorded(tab.columns[i], cell)
	}
	return parseCell(tab.elem, cell)
}

// checkHeading refuses a heading that does not fit the first row, since then
// one of the two has been misunderstood.
func (tab *table) checkHeading() error {
	names := tab.separator.split(nil, tab.heading.text)
	names = names[min(tab.indent, leadingEmpty(names)):]
	hasNumber := slices.ContainsFunc(names, isNumber)
	followsName := tab.title.line == tab.heading.line-1 && len(strings.Fields(tab.title.text)) == 1
	switch {
	case len(names) == tab.width && hasNumber, tab.width == 1 && (hasNumber || followsName):
		return fmt.Errorf("line %d: %s may be a heading or a damaged row: if it is a heading, start it with #",
			tab.heading.line, number.Quote(tab.heading.text))
	case len(names) <= 1, tab.separator == ' ':
		return nil
	case len(names) != tab.width:
		return fmt.Errorf("line %d names %d columns, but line %d has %s: fill in what is missing, or start a title with #",
			tab.heading.line, len(names), tab.firstLine, count(tab.width, "value"))
	case names[0] == "":
		return fmt.Errorf("line %d: the first column has no name, and may hold row labels: name it or remove it", tab.heading.line)
	}
	return nil
}

func leadingEmpty(cells []string) int {
	return max(slices.IndexFunc(cells, func(cell string) bool { return cell != "" }), 0)
}
