package ask

import (
	"context"
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/lang/webppl"
	"github.com/hunch/hunch/internal/source"
)

func TestNewValuesNeedNoLoweringOrStaging(t *testing.T) {
	for text, method := range map[string]string{
		"const a = flip(), n = randomInteger(a ? 50 : 100), b = flip()": "auto",
		"const a = flip(), n = poisson(a ? 1 : 9), b = flip()":          "importance",
	} {
		file, lowerings := &source.File{Name: "m.wppl", Text: text}, 0
		model, err := Dynamic(WebPPL, file, func(_ context.Context, reading script.Reading) (*script.Lowered, error) {
			lowerings++
			return webppl.Compile(file, reading)
		})
		if err != nil {
			t.Fatal(err)
		}
		prepared, err := model.Prepare(t.Context(), Data{}, Options{})
		for n := 0; n < 20 && err == nil; n++ {
			likelihood := map[string]map[string]float64{"b": {"true": float64(n), "false": 1}}
			_, err = prepared.Query(t.Context(), Question{Observe: map[string]any{"n": n}, Likelihood: likelihood, Method: method, Draws: 10})
		}
		if stagings := len(slices.Collect(prepared.networks.Values())); err != nil || lowerings != 2 || stagings > 1 {
			t.Errorf("by %s there were %d lowerings and %d stagings; %v", method, lowerings, stagings, err)
		}
	}
}
