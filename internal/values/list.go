package values

import (
	"errors"
	"fmt"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
)

var errMissing = errors.New("the value is missing")

// parseList reads values typed on the command line. Any semicolon makes them a
// matrix, so "1,2;" has one row and "1;2" one column.
func parseList(list string, t dtype.Type) (Array, error) {
	list = strings.TrimSpace(list)
	if list == "" {
		return Array{}, errors.New("no values: give a list such as 1.5,2,inf, or @FILE")
	}
	isMatrix := strings.Contains(list, ";")
	rows := strings.Split(strings.TrimSuffix(list, ";"), ";")
	width := strings.Count(rows[0], ",") + 1

	out := newBuilder(t, width)
	for r, row := range rows {
		cells := strings.Split(row, ",")
		for c, cell := range cells {
			bits, err := parseCell(t, strings.TrimSpace(cell))
			if err != nil {
				return Array{}, listError(list, r, c, err)
			}
			out.add(bits)
		}
		if len(cells) != width {
			return Array{}, fmt.Errorf("row %d has %s, but row 1 has %d", r+1, count(len(cells), "value"), width)
		}
	}
	if isMatrix {
		return out.array(len(rows), width), nil
	}
	return out.array(width), nil
}

func listError(list string, row, column int, err error) error {
	switch {
	case strings.Contains(list, ";"):
		return fmt.Errorf("row %d, value %d: %w", row+1, column+1, err)
	case strings.Contains(list, ","):
		return fmt.Errorf("value %d: %w", column+1, err)
	case errors.Is(err, number.ErrSyntax) && formatOf(list).isKnown():
		return fmt.Errorf("%w: put @ before the name of a file", err)
	}
	return err
}

func parseCell(t dtype.Type, cell string) (uint64, error) {
	if cell == "" {
		return 0, errMissing
	}
	// Typeset text has a minus sign of its own.
	return number.Parse(t, strings.ReplaceAll(cell, "\u2212", "-"))
}
