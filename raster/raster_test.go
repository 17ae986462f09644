package raster_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/raster"
)

func Example() {
	im, _ := raster.New(17, 7)
	_ = im.Text("HT7", 0.5, 0.5, 6, 1, 0)
	for _, row := range im {
		for _, shade := range row {
			fmt.Print(string("#.."[int(2*shade)]))
		}
		fmt.Println()
	}
	// Output:
	// #...#.#####.#####
	// #...#...#......##
	// #...#...#......#.
	// #####...#.....##.
	// #...#...#.....#..
	// #...#...#....##..
	// #...#...#....#...
}

func TestShapesHaveTheirAreas(t *testing.T) {
	for name, c := range map[string]struct {
		draw func(raster.Image)
		area float64
	}{
		"box":     {func(im raster.Image) { im.Box(3.3, 4.6, 10.5, 7.25, 0) }, 10.5 * 7.25},
		"clipped": {func(im raster.Image) { im.Box(-1e300, 30, 2e300, 50, 0.5) }, 200},
		"disc":    {func(im raster.Image) { im.Disc(20.3, 19.6, 9, 0) }, 81 * math.Pi},
		"line":    {func(im raster.Image) { im.Line(5, 5, 23, 29, 3, 0) }, 90 + 2.25*math.Pi},
		"blurred": {func(im raster.Image) { im.Box(15, 15, 8, 8, 0); _ = im.Blur(2) }, 64},
		"nowhere": {func(im raster.Image) { im.Line(math.NaN(), 1, 2, math.Inf(1), 1, 0); im.Disc(9, 9, -3, 0) }, 0},
	} {
		im, _ := raster.New(40, 40)
		c.draw(im)
		if got := 1600 - floats.Sum(slices.Concat(im...)); !(math.Abs(got-c.area) <= 0.01*c.area) {
			t.Errorf("the %s has area %v, want %v", name, got, c.area)
		}
	}
}

func TestEachCharacterIsDifferent(t *testing.T) {
	seen := map[string]rune{}
	for _, character := range "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-. " {
		im, _ := raster.New(8, 10)
		if err := im.Text(string(character), 1, 1, 8, 1, 0); err != nil || seen[fmt.Sprint(im)] != 0 {
			t.Errorf("%c is like %q: %v", character, seen[fmt.Sprint(im)], err)
		}
		seen[fmt.Sprint(im)] = character
	}
	if err := (raster.Image{}).Text("é", 0, 0, 1, 1, 0); err == nil {
		t.Error("the font has é")
	}
}

func TestNoiseIsADistribution(t *testing.T) {
	d, r := raster.Noisy{Mean: raster.Image{{0.8}}, SD: 0.5}, rand.New(rand.NewPCG(1, 2))
	at := func(shade float64) float64 { return math.Exp(d.LogDensity(raster.Image{{shade}})) }
	total, mean, drawn := at(0)+at(1), at(1), 0.0
	for i := range 10000 {
		x := (float64(i) + 0.5) / 10000
		total, mean, drawn = total+at(x)/10000, mean+x*at(x)/10000, drawn+d.Sample(r)[0][0]/10000
	}
	if math.Abs(total-1) > 1e-6 || math.Abs(drawn-mean) > 4*0.5/100 || at(1.1) != 0 {
		t.Errorf("the total is %v and the mean %v, but draws have the mean %v", total, mean, drawn)
	}
	d.SD = 0.8 / 25
	if got, want := d.LogDensity(raster.Image{{0}}), math.Log(math.Erfc(25/math.Sqrt2)/2); math.Abs(got-want) > 1e-8 {
		t.Errorf("in the tail: got %v, want %v", got, want)
	}
}

func TestEveryKindOfPNGGivesTheSameShades(t *testing.T) {
	box, grey := image.Rect(0, 0, 3, 1), color.Gray{Y: 51}
	for _, kind := range []draw.Image{
		image.NewGray(box), image.NewGray16(box), image.NewRGBA(box), image.NewNRGBA(box), image.NewNRGBA64(box),
		image.NewPaletted(box, color.Palette{color.Transparent, color.Black, grey}),
	} {
		kind.Set(0, 0, color.Black)
		kind.Set(1, 0, grey)
		if _, _, _, alpha := kind.At(2, 0).RGBA(); alpha > 0 {
			kind.Set(2, 0, color.White)
		}
		var file, again bytes.Buffer
		if err := png.Encode(&file, kind); err != nil {
			t.Fatal(err)
		}
		if _, err := raster.ReadPNG(bytes.NewReader(file.Bytes()[:file.Len()-15])); err == nil {
			t.Errorf("%T: a truncated file was read", kind)
		}
		im, err := raster.ReadPNG(&file)
		if err == nil && im.WritePNG(&again) == nil {
			im, err = raster.ReadPNG(&again)
		}
		if err != nil || !slices.Equal(im[0], []float64{0, 0.2, 1}) {
			t.Errorf("%T: got %v, %v", kind, im, err)
		}
	}
}

func TestALargePNGIsRefused(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewPaletted(image.Rect(0, 0, 2049, 2048), color.Palette{color.Black})); err != nil {
		t.Fatal(err)
	}
	if _, err := raster.ReadPNG(&file); err == nil || !strings.Contains(err.Error(), "2049 by 2048") {
		t.Errorf("got %v", err)
	}
}
