package typed

import (
	"context"
	"errors"
	"strings"

	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/source"
)

// blamed replaces the error of a whole question with one that names the row at fault, if there is such a row.
func (m *Model) blamed(ctx context.Context, whole Question, failure error) error {
	if ctx.Err() == nil {
		if row := elements.Blame(ctx, m.places, whole.Evidence, whole.Wanted, failure); row != nil {
			return row
		}
	}
	return failure
}

// reworded is an error with another text.
type reworded struct {
	error
	text string
}

func (r reworded) Error() string { return r.text }

func (r reworded) Unwrap() error { return r.error }

// withoutStansAdvice drops what the error of a density says about variables and declarations, which elements lack.
func withoutStansAdvice(err error) error {
	if err == nil {
		return nil
	}
	text, _, _ := strings.Cut(err.Error(), "; declare each parameter")
	if placed, is := errors.AsType[*source.Error](err); is && placed.Hint != "" {
		text, placed.Hint = strings.Replace(text, "\n  "+placed.Hint, "", 1), ""
	}
	if text == err.Error() {
		return err
	}
	return reworded{err, text}
}
