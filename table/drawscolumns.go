package table

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/hunch/hunch/internal/posterior"
)

const (
	placeColumns   = 2 // chain and draw
	samplerColumns = int(posterior.Energy) + 1
)

// drawsColumn is one of a table of draws.
type drawsColumn struct {
	name    string
	integer bool
	labels  []string
	of      func(chain int) []float64 // the chain's own memory, unless fixed
	fixed   bool                      // it says where a row is, so reading only checks it
}

// columnsOf lays out the table: where each row is, the sampler's columns if there was one, and then the elements.
func columnsOf(d *posterior.Draws, sampler bool) []drawsColumn {
	place := func(name string, number func(chain, draw int) int) drawsColumn {
		return drawsColumn{name: name, integer: true, fixed: true, of: func(chain int) []float64 {
			numbers := make([]float64, d.Chains[chain].Len())
			for draw := range numbers {
				numbers[draw] = float64(number(chain, draw) + 1)
			}
			return numbers
		}}
	}
	columns := []drawsColumn{place("chain", func(chain, _ int) int { return chain }), place("draw", func(_, draw int) int { return draw })}
	for s := posterior.LogDensity; sampler && s <= posterior.Energy; s++ {
		columns = append(columns, drawsColumn{
			name: s.String(), integer: s == posterior.TreeDepth || s == posterior.Leapfrogs || s == posterior.Divergent,
			of: func(chain int) []float64 { return d.Chains[chain].Statistic(s) },
		})
	}
	first := len(columns)
	for _, v := range d.Variables {
		for offset := range v.Size() {
			element := len(columns) - first
			columns = append(columns, drawsColumn{
				name: posterior.ElementName(v, offset), integer: v.Integer, labels: v.Labels,
				of: func(chain int) []float64 { return d.Chains[chain].Column(element) },
			})
		}
	}
	names := uniqueNames{}
	for i := range columns {
		columns[i].name = names.take(asJSONKeeps(columns[i].name))
	}
	return columns
}

// asJSONKeeps replaces each byte that is not UTF-8, so that text agrees with its copy in the metadata.
func asJSONKeeps(text string) string { return string([]rune(text)) }

func writeDraws(w io.Writer, d *posterior.Draws) error {
	record, sampler, err := recordOf(d)
	if err != nil {
		return err
	}
	var columns []parquetColumn
	for _, c := range columnsOf(d, sampler) {
		node, store := c.storage(len(d.Chains))
		columns = append(columns, parquetColumn{c.name, node, func(values []parquet.Value, skip int) {
			for chain := 0; len(values) > 0; chain++ {
				draws := c.of(chain)
				draws, skip = draws[min(skip, len(draws)):], max(skip-len(draws), 0)
				draws = draws[:min(len(draws), len(values))]
				for i, x := range draws {
					values[i] = store(x)
				}
				values = values[len(draws):]
			}
		}})
	}
	return writeParquet(w, columns, d.Len(), parquet.KeyValueMetadata(versionKey, drawsVersion),
		parquet.KeyValueMetadata(recordKey, record), parquet.KeyValueMetadata(checksumKey, checksumOf(record)))
}

// storage chooses labels or integers if they lose nothing. The integers have 32 bits, as R's do.
func (c *drawsColumn) storage(chains int) (parquet.Node, func(float64) parquet.Value) {
	within := func(low, high int) bool {
		for chain := range chains {
			if slices.ContainsFunc(c.of(chain), func(x float64) bool { return x != math.Trunc(x) || x < float64(low) || x > float64(high) }) {
				return false
			}
		}
		return true
	}
	switch {
	case c.labels != nil && len(c.places()) == len(c.labels) && within(0, len(c.labels)-1):
		return labelNode(), func(x float64) parquet.Value { return stringValue(asJSONKeeps(c.labels[int(x)])) }
	case c.integer && within(-math.MaxInt32, math.MaxInt32):
		return parquet.Compressed(parquet.Leaf(parquet.Int32Type), &parquet.Snappy), func(x float64) parquet.Value { return parquet.Int32Value(int32(x)) }
	}
	return parquet.Leaf(parquet.DoubleType), parquet.DoubleValue
}

func (c *drawsColumn) places() map[string]int {
	places := make(map[string]int, len(c.labels))
	for i, label := range c.labels {
		places[asJSONKeeps(label)] = i
	}
	return places
}

// read fills the draws from a column of the file.
func (c *drawsColumn) read(f *parquetFile, column int, d *posterior.Draws) error {
	var rest []float64 // of the present chain
	chain, places := 0, c.places()
	return f.scan(column, func(row int, v parquet.Value) error {
		for ; len(rest) == 0 && chain < len(d.Chains); chain++ {
			rest = c.of(chain)
		}
		x, known := 0.0, true
		switch v.Kind() {
		case parquet.Double:
			x = v.Double()
		case parquet.Int32, parquet.Int64:
			x = float64(integerOf(v))
		default:
			var place int
			place, known = places[string(v.ByteArray())]
			x, known = float64(place), known && !v.IsNull()
		}
		if !known || c.fixed && x != rest[0] {
			return changed("%q in row %d cannot be %.40q", c.name, row+1, fmt.Sprint(v))
		}
		rest[0], rest = x, rest[1:]
		return nil
	})
}
