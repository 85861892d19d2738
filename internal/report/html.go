package report

import (
	"html/template"
	"io"
	"strings"
)

var page = template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>halfulp check</title><pre>{{.}}</pre>`))

// WriteHTML writes one page that needs nothing else.
func (r *Report) WriteHTML(w io.Writer) error {
	var table strings.Builder
	if err := r.WriteTable(&table); err != nil {
		return err
	}
	return page.Execute(w, table.String())
}
