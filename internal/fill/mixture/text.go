package mixture

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"
)

//go:embed model.stan.tmpl
var modelTemplate string

// Shape is the size of a model.
type Shape struct{ Classes, Factors int }

// text writes the Stan program. The table's own words go only into comments, and in quotes, so none can become code.
func (e *encoding) text(shape Shape) (string, error) {
	parsed, err := template.New("model").Parse(modelTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, struct {
		Shape
		Numbers, Labels, Peers, Votes bool
		Legend                        []string
	}{shape, len(e.measures) > 0, len(e.nominals) > 0, e.hasPeers(), e.polls > 0, e.legend()})
	return text.String(), err
}

// legend says what each index stands for.
func (e *encoding) legend() (lines []string) {
	for d, m := range e.measures {
		value := fmt.Sprintf("%q", m.Name)
		if m.shift > 0 {
			value += fmt.Sprintf(" + %g", m.shift)
		}
		if m.logged {
			value = "log(" + value + ")"
		}
		line := fmt.Sprintf("number %d is (%s - %.6g) / %.6g", d+1, value, m.mean, m.sd)
		if m.peers != nil {
			line += fmt.Sprintf("; peers have the same %q", m.peers.group.Name)
		}
		lines = append(lines, line)
	}
	for c, n := range e.nominals {
		line := fmt.Sprintf("label %d is %q:", c+1, n.Name)
		for i, label := range n.common {
			line += fmt.Sprintf(" %d %q", n.first+i, n.text(label))
		}
		if n.buckets() > len(n.common) {
			line += fmt.Sprintf(" %d any other", n.first+len(n.common))
		}
		for _, p := range n.polls {
			line += fmt.Sprintf("; the peers of poll %d have the same %q", p.index, p.group.Name)
		}
		lines = append(lines, line)
	}
	return lines
}
