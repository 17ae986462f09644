package data

import (
	"fmt"
	"strings"

	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/raster"
)

// ImageName is the variable that a PNG file gives.
const ImageName = "image"

// IsImage reports whether a file's extension is that of an image.
func IsImage(path string) bool { return Extension(path) == ".png" }

// ParseImage gives a record of one variable, which is the rows of an image.
func ParseImage(file *source.File) (Tree, error) {
	im, err := raster.ReadPNG(strings.NewReader(file.Text))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file.Name, err)
	}
	return Record{[]string{ImageName}, []Tree{Snapshot(im)}}, nil
}
