package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hunch/hunch"
)

// checkOutput refuses a path that cannot be written, or whose files could replace one of the inputs.
func checkOutput(output string, inputs []string, chains int) error {
	for _, input := range inputs {
		if replaces(output, input) {
			return misuse("--output %s could overwrite the input %s; choose another name", output, input)
		}
	}
	return hunch.CheckCSV(output, chains)
}

// replaces says whether input is the file output, or is the file of one of its chains.
func replaces(output, input string) bool {
	if resolved, err := filepath.EvalSymlinks(input); err == nil {
		input = resolved
	}
	stem, extension := strings.TrimSuffix(input, filepath.Ext(input)), filepath.Ext(output)
	chain := stem[len(strings.TrimRight(stem, "0123456789")):]
	return sameFile(output, input) || chain != "" && sameFile(strings.TrimSuffix(output, extension)+"_"+chain+extension, input)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
