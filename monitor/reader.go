package monitor

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Lines splits a stream of text for [Monitor.Handle]. It reads only as its lines are taken, which holds a fast producer
// back. A line is valid until the next is taken. One that is longer than [MaxLine] is cut just past that, and so is set aside.
func Lines(in io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		text := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxLine+2)
		for {
			line, err := text.ReadSlice('\n')
			if errors.Is(err, bufio.ErrBufferFull) {
				line = bytes.Clone(line)
			}
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = text.ReadSlice('\n')
			}
			if line = bytes.TrimRight(line, "\r\n"); len(line) > 0 && !yield(line, nil) {
				return
			} else if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
		}
	}
}
