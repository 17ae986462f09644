package mixture

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

//go:embed model.stan.tmpl
var modelTemplate string

//go:embed row.stan.tmpl
var rowTemplate string

// Shape is the size of a model.
type Shape struct{ Classes, Factors int }

// text writes the Stan program. The table's own words go only into comments, and in quotes, so none can become code.
func (e *encoding) text(shape Shape) string {
	has := map[string]bool{"numbers": len(e.measures) > 0, "labels": len(e.nominals) > 0, "peers": e.hasPeers(), "votes": e.polls > 0}
	return strings.NewReplacer(
		"$legend", "// "+strings.Join(e.legend(), "\n// "), "$row\n", keepLines(rowTemplate, has),
		"$classes", strconv.Itoa(shape.Classes), "$factors", strconv.Itoa(shape.Factors),
	).Replace(keepLines(modelTemplate, has))
}

// keepLines obeys the lines #if NAME, #else and #end. Package text/template calls methods by name, so with it the linker
// would keep every exported method in the program.
func keepLines(template string, has map[string]bool) string {
	var kept strings.Builder
	var conditions []bool
	for line := range strings.Lines(template) {
		switch word, name, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case word == "#if":
			conditions = append(conditions, has[name])
		case word == "#else":
			conditions[len(conditions)-1] = !conditions[len(conditions)-1]
		case word == "#end":
			conditions = conditions[:len(conditions)-1]
		case !slices.Contains(conditions, false):
			kept.WriteString(line)
		}
	}
	return kept.String()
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
