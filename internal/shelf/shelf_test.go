package shelf

import (
	"context"
	"errors"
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
	if builds["often"] != 1 || builds["bad"] != rounds || s.Len() != Size {
		t.Errorf("%d are kept after %v", s.Len(), builds)
	}
}
