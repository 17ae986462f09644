package ask

import (
	"context"
	"fmt"
)

// OptionError is a fault in how a question was asked, rather than in the model or its data.
type OptionError struct {
	Err error
}

func (e *OptionError) Error() string { return e.Err.Error() }

func (e *OptionError) Unwrap() error { return e.Err }

// BadOption returns an OptionError.
func BadOption(format string, args ...any) error {
	return &OptionError{Err: fmt.Errorf(format, args...)}
}

// Catch turns a panic into an error when it is deferred, so that a bug here does not end the caller's program.
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error, which is a bug in Hunch: %v", cause)
	}
}

// OrBackground lets a public function take a nil context.
func OrBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}
