package table

import "github.com/hunch/hunch"

// ReadData is [hunch.ReadData] for any mix of files, with Excel and Parquet among them.
func ReadData(paths ...string) (hunch.Data, error) { return hunch.ReadData(paths...) }
