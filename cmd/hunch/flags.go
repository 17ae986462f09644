package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hunch/hunch/internal/source"
)

// checkedFlag is a flag whose errors say what it wants. It shows no default: its usage gives that.
type checkedFlag struct {
	placeholder string
	wants       string
	set         func(text string) (ok bool)
}

func (f checkedFlag) String() string { return "" }
func (f checkedFlag) Type() string   { return f.placeholder }

func (f checkedFlag) Set(text string) error {
	if !f.set(text) {
		return errors.New("give " + f.wants)
	}
	return nil
}

func countFlag(target *int, least int) checkedFlag {
	return checkedFlag{"N", "a whole number of at least " + strconv.Itoa(least), func(text string) bool {
		n, err := strconv.Atoi(text)
		*target = n
		return err == nil && n >= least
	}}
}

func seedFlag(target *uint64) checkedFlag {
	return checkedFlag{"N", "a whole number from 0 to 2^64 - 1", func(text string) bool {
		n, err := strconv.ParseUint(text, 10, 64)
		*target = n
		return err == nil
	}}
}

func probabilityFlag(target *float64) checkedFlag {
	return checkedFlag{"P", "a number between 0 and 1, such as 0.95", func(text string) bool {
		p, err := strconv.ParseFloat(text, 64)
		*target = p
		return err == nil && p > 0 && p < 1
	}}
}

func positiveFlag(target *float64, placeholder string) checkedFlag {
	return checkedFlag{placeholder, "a positive number", func(text string) bool {
		*target, _ = strconv.ParseFloat(text, 64) // which gives 0 or ±∞ with an error
		return *target > 0 && *target <= math.MaxFloat64
	}}
}

func durationFlag(target *time.Duration) checkedFlag {
	return checkedFlag{"DURATION", "a positive time with its unit, such as 500ms, 30s or 5m", func(text string) bool {
		d, err := time.ParseDuration(text)
		*target = d
		return err == nil && d > 0
	}}
}

func pathFlag(target *string) checkedFlag {
	return checkedFlag{"FILE", "a file's name", func(text string) bool {
		*target = text
		return text != ""
	}}
}

func nameFlag(target *string) checkedFlag {
	return checkedFlag{"NAME", "a name", pathFlag(target).set}
}

// namesFlag appends names that are separated by commas, other than those inside brackets.
func namesFlag(target *[]string) checkedFlag {
	return checkedFlag{"NAME,...", "names of variables or elements, such as mu,sigma[2,3]", func(text string) bool {
		name := ""
		for piece := range strings.SplitSeq(text, ",") {
			if name += strings.TrimSpace(piece); name == "" {
				return false
			}
			if strings.Contains(name, "[") && !strings.HasSuffix(name, "]") {
				name += ","
				continue
			}
			*target, name = append(*target, name), ""
		}
		return name == ""
	}}
}

// suggestFlag adds the nearest flag to the error for an unknown one.
func suggestFlag(command *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	stans := map[string]string{"adapt-delta": "target-accept", "max-treedepth": "max-depth", "iter": "draws", "num-samples": "draws"}
	given := strings.ReplaceAll(unknown.GetSpecifiedName(), "_", "-")
	if near := source.Nearest(cmp.Or(stans[given], given), names); near != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return err
}
