package table

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/parquet-go/parquet-go"
)

// writeParquet gives each column the type that all its cells have, or else that of text.
func (t *Table) writeParquet(w io.Writer) error {
	if err := t.checkCells(faultInText); err != nil {
		return err
	}
	surveys := t.surveys()
	columns, names := make([]parquetColumn, len(t.Columns)), uniqueNames{}
	for i, s := range surveys {
		node, store := storage(s)
		columns[i] = parquetColumn{names.take(cmp.Or(t.Columns[i], fmt.Sprint("column", i+1))), parquet.Optional(node), func(values []parquet.Value, first int) {
			for k := range values {
				if text := t.Rows[first+k][i]; text == "" || store != nil && s.isMissing(text) {
					values[k] = parquet.Value{}.Level(0, 0, i)
				} else if store == nil {
					values[k] = stringValue(text).Level(0, 1, i)
				} else {
					values[k] = store(s.valueOf(text)).Level(0, 1, i)
				}
			}
		}}
	}
	return writeParquet(w, columns, len(t.Rows), parquet.Compression(&parquet.Snappy))
}

// storage returns a column's type, and the way to store a value in it unless that is text.
func storage(s survey) (parquet.Node, func(value) parquet.Value) {
	switch {
	case s.only(truthCell):
		return parquet.Leaf(parquet.BooleanType), func(v value) parquet.Value { return parquet.BooleanValue(v.integer == 1) }
	case s.only(integerCell):
		return parquet.Leaf(parquet.Int64Type), func(v value) parquet.Value { return parquet.Int64Value(v.integer) }
	case s.only(integerCell, realCell) && !s.long:
		return parquet.Leaf(parquet.DoubleType), func(v value) parquet.Value { return parquet.DoubleValue(v.real) }
	case s.only(dateCell):
		return parquet.Date(), func(v value) parquet.Value { return parquet.Int32Value(int32(v.time.Unix() / int64(day/time.Second))) }
	case s.only(dateCell, momentCell) || s.only(utcCell):
		return parquet.TimestampAdjusted(parquet.Microsecond, s.has[utcCell]), func(v value) parquet.Value { return parquet.Int64Value(v.time.UnixMicro()) }
	}
	return labelNode(), nil
}

// uniqueNames tells columns apart, as Parquet needs, by adding _ to a name that is taken.
type uniqueNames map[string]bool

func (taken uniqueNames) take(name string) string {
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}
