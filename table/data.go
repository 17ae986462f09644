package table

import (
	"github.com/hunch/hunch"
	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/source"
)

// ReadData is [hunch.ReadData] for any mix of files, with Excel and Parquet among them.
func ReadData(paths ...string) (_ hunch.Data, err error) {
	defer ask.Catch(&err)
	d, err := ask.ReadData(func(path string) (*source.File, error) {
		file, _, err := readFile(path)
		return file, err
	}, paths)
	return hunch.Data(d), err
}
