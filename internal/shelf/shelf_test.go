package shelf

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"
)

func TestAShelfKeepsWhatIsUsedWithinItsBound(t *testing.T) {
	var s Shelf[int]
	builds := map[string]int{}
	get := func(key string, err error) {
		if got, fault := s.Get(t.Context(), key, func() (int, error) { builds[key]++; return len(key), err }); got != len(key) || !errors.Is(fault, err) {
			t.Errorf("%s gave %d; %v", key, got, fault)
		}
	}
	const rounds = 3 * Size
	for i := range rounds {
		get("often", nil)
		get("bad", context.Canceled)
		get(strconv.Itoa(i), nil)
	}
	if kept := len(slices.Collect(s.Values())); builds["often"] != 1 || builds["bad"] != rounds || kept != Size {
		t.Errorf("%d are kept after %v", kept, builds)
	}
}
