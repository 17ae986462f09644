package table

import "github.com/hunch/hunch"

// ReadDraws reads and summarises saved draws: one Parquet file of Hunch's, or one chain from each Stan CSV file.
func ReadDraws(paths ...string) (*hunch.Result, error) { return hunch.ReadDraws(paths...) }
