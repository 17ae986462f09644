package raster

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
)

// ReadPNG reads any PNG of at most [MaxPixels]. Colours become grey, and what is transparent shows white.
func ReadPNG(r io.Reader) (Image, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	var head bytes.Buffer
	size, err := png.DecodeConfig(io.TeeReader(r, &head))
	if err != nil {
		return nil, err
	}
	im, err := New(size.Width, size.Height)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(io.MultiReader(&head, r))
	if err != nil {
		return nil, err
	}
	for y, row := range im {
		for x := range row {
			c := decoded.At(x, y)
			_, _, _, alpha := c.RGBA() // by which the colour is already multiplied
			row[x] = min(float64(uint32(color.Gray16Model.Convert(c).(color.Gray16).Y)+math.MaxUint16-alpha)/math.MaxUint16, 1)
		}
	}
	return im, nil
}

// WritePNG writes 16-bit grey. Shades beyond black and white are clipped.
func (im Image) WritePNG(w io.Writer) error {
	if err := im.check(); err != nil {
		return err
	} else if w == nil {
		return errors.New("the writer is nil")
	}
	grey := image.NewGray16(image.Rect(0, 0, len(im[0]), len(im)))
	for y, row := range im {
		for x, shade := range row {
			if shade > 0 {
				grey.SetGray16(x, y, color.Gray16{Y: uint16(math.Round(min(shade, 1) * math.MaxUint16))})
			}
		}
	}
	return png.Encode(w, grey)
}
