package relay

import (
	"fmt"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/filter"
)

// Group numbers the nodes whose readings are taken together.
func (n *Network) Group(node int) int { return n.home[node].number }

// Needs lists the kinds of key that pick out a node.
func (n *Network) Needs(node int) (kinds []int) {
	for _, i := range append([]int{node}, n.Nodes[node].Parents...) {
		if kind := n.home[i].kind; kind >= 0 && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Keys holds one of each kind, or "".
type Keys []string

func (g *group) address(keys Keys) filter.Link {
	if g.kind < 0 {
		return filter.Link{Group: g.number}
	}
	return filter.Link{Group: g.number, Key: keys[g.kind]}
}

// Shards lists those of some that must hear of a node's readings. The first holds it. An input is copied to each that needs it.
func (n *Network) Shards(node int, keys Keys, shards int) []int {
	all := []int{n.Shard(node, keys, shards)}
	for _, g := range n.groups {
		for shard := 0; shard < shards && slices.Contains(g.inputs, node); shard++ {
			if !slices.Contains(all, shard) && (g.kind != n.home[node].kind || shard == shardOf(g.address(keys), shards)) {
				all = append(all, shard)
			}
		}
	}
	return all
}

// Listener names the belief that takes a node's readings, if that takes messages from parents. Otherwise it is "".
func (n *Network) Listener(node int, keys Keys) string {
	if g := n.home[node]; len(g.links) > 0 {
		return fmt.Sprint(g.number, " ", g.address(keys).Key)
	}
	return ""
}

// Shard says which of some shards holds a node.
func (n *Network) Shard(node int, keys Keys, shards int) int {
	return shardOf(n.home[node].address(keys), shards)
}

func shardOf(address filter.Link, shards int) int {
	if shards == 1 {
		return 0
	}
	return int((core.TextDigest(address.Key).A + uint64(address.Group)) % uint64(shards))
}

func digestOf(address filter.Link) core.Digest {
	return core.TextDigest(address.Key).WithWord(uint64(address.Group))
}

// Members lists the nodes of a node's group that have a state.
func (n *Network) Members(node int) []int { return n.home[node].nodes }
