package ask

import (
	"encoding/json"
	"errors"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/source"
)

// document returns the data as a WebPPL program sees them. Several parts must be records, and are merged.
func (d Data) document(m core.Machine) (whole core.Value) {
	for i, part := range d.parts {
		v := part.document(m)
		if i == 0 {
			whole = v
			continue
		}
		into, isRecord := whole.Object.(*core.Record)
		more, both := v.Object.(*core.Record)
		if !isRecord || !both {
			m.Fail("several files of data can be merged only if each is a JSON object")
		}
		for k, name := range more.Keys.Names {
			if into.Keys.Find(name) >= 0 {
				m.Fail("%s is given twice in the data; remove one", name)
			}
			into.Set(name, more.Items[k])
		}
	}
	return whole
}

// document is the JSON of a part or, for a table, a list with a record for each row.
func (p part) document(m core.Machine) core.Value {
	if p.file == nil {
		text, err := json.Marshal(p.values)
		if err != nil {
			m.Fail("the Go values cannot be written as JSON: %v", err)
		}
		p.file = &source.File{Text: string(text)}
	}
	if !data.IsTable(p.file.Name) {
		v, err := script.ParseJSON(m, p.file.Text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			m.Fail("%s: %v", p.file.Where(source.At(max(int(syntax.Offset)-1, 0))), err)
		} else if err != nil {
			m.Fail("%s: %v", p.file.Name, err)
		}
		return v
	}
	names, rows, err := data.ParseRows(p.file)
	if err != nil {
		m.Fail("%v", err)
	}
	keys, records := core.NewKeys(names...), make([]core.Value, len(rows))
	for i, row := range rows {
		records[i] = script.Record(m, keys, row...)
	}
	return script.List(m, records)
}
