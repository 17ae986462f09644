package data

import (
	"encoding/json"
	"reflect"
	"testing"
)

// plainTree is a tree as encoding/json would give it.
func plainTree(tree Tree) any {
	switch tree := tree.(type) {
	case []Tree:
		items := []any{}
		for _, item := range tree {
			items = append(items, plainTree(item))
		}
		return items
	case Record:
		fields := map[string]any{}
		for i, name := range tree.Names {
			fields[name] = plainTree(tree.Values[i])
		}
		return fields
	}
	return tree
}

func FuzzParseTreeAgreesWithTheStandardLibrary(f *testing.F) {
	for _, text := range []string{
		` {"a": [1, -2.5e3, true, null, {}, []], "b\"\\": "\u00e9\n,]}", "": "` + "\xff" + `"} `, `0`, `"\\"`, `[[],[{}],"["]`, `[1e999]`, `{"a":`, ``,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want any
		got, err := ParseTree(text)
		if other := json.Unmarshal([]byte(text), &want); (err == nil) != (other == nil) || err == nil && !reflect.DeepEqual(plainTree(got), want) {
			t.Errorf("%q gives %v and %v, want %v and %v", text, got, err, want, other)
		}
	})
}
