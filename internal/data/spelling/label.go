package spelling

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold is the same for labels that differ only in case, spacing, a last full stop or unseen characters. So it is for 1 and
// 1.0, since a column of integers with gaps is often saved with decimals.
func Fold(label string) string {
	const joiner, firstTag, lastTag = '\u200d', '\U000e0020', '\U000e007f'
	if whole, zeros, _ := strings.Cut(label, "."); IsDigits(strings.TrimPrefix(whole, "-")) && strings.Trim(zeros, "0") == "" {
		return whole
	}
	var folded strings.Builder
	folded.Grow(len(label))
	last := ' '
	for _, r := range norm.NFKC.String(label) {
		// After a picture, a joiner or a tag makes it another picture.
		alters := (r == joiner || r >= firstTag && r <= lastTag) && unicode.In(last, unicode.So, unicode.Sk, unicode.Cf)
		if alters || unicode.IsGraphic(r) && !unicode.IsSpace(r) && !unicode.Is(unicode.Variation_Selector, r) {
			folded.WriteRune(unicode.ToLower(r))
			last = r
		}
	}
	return strings.TrimRight(folded.String(), "."+string(joiner))
}

// IsMissing reports whether a cell is empty, or says so, as NA does.
func IsMissing(text string) bool {
	return len(text) <= len("NULL") && slices.ContainsFunc([]string{"", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE", ".", "-", "?"}, func(word string) bool {
		return len(word) == len(text) && strings.EqualFold(word, text)
	})
}

// IsGrade reports whether a label is one such as +, ++ or ±.
func IsGrade(text string) bool {
	return strings.Trim(text, "+＋±-−/() ") == "" && strings.ContainsAny(text, "+＋±")
}

// IsLabelAmong reports whether a mark for a missing cell is a label among others: None, as among treatments, or - among grades.
func IsLabelAmong(mark string, grades bool) bool {
	return strings.EqualFold(mark, "none") || grades && mark == "-"
}
