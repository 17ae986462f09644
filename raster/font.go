package raster

import (
	"fmt"
	"strings"
)

// font has the strokes of each character. A stroke is a path through points, which are two digits: x from 0 to 4, and
// y from 0 to 6.
var font = [...]string{
	'A': "062046 1434", 'B': "00063645443342413000 0333", 'C': "4130100105163645", 'D': "00063644423000",
	'E': "40000646 0333", 'F': "400006 0333", 'G': "41301001051636454323", 'H': "0006 4046 0343",
	'I': "1030 2026 1636", 'J': "404536160504", 'K': "0006 400346", 'L': "000646",
	'M': "0600234046", 'N': "06004640", 'O': "100105163645413010", 'P': "06003041423303",
	'Q': "100105163645413010 2346", 'R': "06003041423303 2346", 'S': "413010010213334445361605", 'T': "0040 2026",
	'U': "000516364540", 'V': "002640", 'W': "0016223640", 'X': "0046 4006",
	'Y': "002340 2326", 'Z': "00400646", '0': "100105163645413010 3115", '1': "112026 1636",
	'2': "01103041420646", '3': "004022324345361605", '4': "36300444", '5': "4000023243453606",
	'6': "30100105163645443303", '7': "004016", '8': "13020110304142331304051636454433", '9': "16364541301001021343",
	'+': "0343 2125", '-': "0343", '.': "2626", ' ': " ",
}

// Text draws capital letters, digits, spaces and the signs + - and . with a pen of some width. The first character has
// its top left corner at (x, y). Each is two thirds as wide as it is high, and the next begins one height further on.
func (im Image) Text(text string, x, y, height, width, shade float64) error {
	unit, segments := height/6, make([]segment, 0, 16)
	for _, character := range text {
		if int(character) >= len(font) || font[character] == "" {
			return fmt.Errorf("the font lacks %q; it has capital letters, digits, the space, the point, + and -", character)
		}
		segments = segments[:0]
		for path := range strings.FieldsSeq(font[character]) {
			at := func(i int) float64 { return unit * float64(path[i]-'0') }
			for i := 0; i+3 < len(path); i += 2 {
				segments = append(segments, segment{x + at(i), y + at(i+1), at(i+2) - at(i), at(i+3) - at(i+1)})
			}
		}
		im.stroke(segments, width, shade)
		x += height
	}
	return nil
}
