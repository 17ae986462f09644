package core

// Walk visits e and then, unless visit returns false, the nodes inside it, in order of evaluation.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	for _, child := range children(e) {
		Walk(child, visit)
	}
}

func children(e Expr) []Expr {
	switch e := e.(type) {
	case *Let:
		return []Expr{e.Value}
	case *Assign:
		return []Expr{e.Value}
	case *Block:
		return e.Body
	case *If:
		return []Expr{e.Cond, e.Then, e.Else}
	case *For:
		return []Expr{e.From, e.To, e.Body}
	case *While:
		return []Expr{e.Cond, e.Body, e.Next}
	case *Jump:
		return []Expr{e.Value}
	case *Lambda:
		return []Expr{e.Body}
	case *Call:
		return append([]Expr{e.Func}, e.Args...)
	case *Arith:
		return e.Args
	case *Tabulate:
		return append(e.Dims[:len(e.Dims):len(e.Dims)], e.Body)
	case *Stack:
		return e.Items
	case *Index:
		return appendSubscripts([]Expr{e.Tensor}, e.Subscripts)
	case *Store:
		return append(appendSubscripts(nil, e.Subscripts), e.Value)
	case *Dim:
		return []Expr{e.Tensor}
	case *Transpose:
		return []Expr{e.Tensor}
	case *Reshape:
		return append([]Expr{e.Tensor}, e.Dims...)
	case *Copy:
		return []Expr{e.Tensor}
	case *Numeric:
		return []Expr{e.Tensor, e.Size}
	}
	return effectChildren(e)
}

func effectChildren(e Expr) []Expr {
	switch e := e.(type) {
	case *Distribution:
		return e.Args
	case *Score:
		return []Expr{e.Dist, e.Value}
	case *Sample:
		return []Expr{e.Dist, e.Name, e.Drift}
	case *Observe:
		return []Expr{e.Dist, e.Value}
	case *Factor:
		return []Expr{e.Value}
	case *Fail:
		return e.Parts
	case *Print:
		return e.Parts
	case *Input:
		return e.Dims
	case *Output:
		return []Expr{e.Value}
	}
	return dynamicChildren(e)
}

func dynamicChildren(e Expr) []Expr {
	switch e := e.(type) {
	case *ListOf:
		return e.Items
	case *RecordOf:
		return e.Values
	case *Member:
		return []Expr{e.Of, e.Key}
	case *Length:
		return []Expr{e.Of}
	case *Append:
		return []Expr{e.Value}
	case *Same:
		return []Expr{e.X, e.Y}
	}
	return nil
}

func appendSubscripts(list []Expr, subscripts []Subscript) []Expr {
	for _, s := range subscripts {
		list = append(list, s.Pick, s.From, s.To)
	}
	return list
}

// Mentions is how an expression uses the local variables that are bound outside it.
type Mentions struct {
	Free    []*Var        // in order of first mention
	Changed map[*Var]bool // those of them that an Assign or a Store names
}

// MentionsOf returns the variables that e uses but does not bind, other than global ones.
func MentionsOf(e Expr) Mentions {
	var m Mentions
	free := map[*Var]bool{} // false for a variable that e binds
	bind := func(vars ...*Var) {
		for _, v := range vars {
			free[v] = false
		}
	}
	mention := func(v *Var, changes bool) {
		if _, seen := free[v]; !seen && !v.Global {
			free[v] = true
			m.Free = append(m.Free, v)
		}
		if changes && free[v] {
			if m.Changed == nil {
				m.Changed = map[*Var]bool{}
			}
			m.Changed[v] = true
		}
	}
	Walk(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Let:
			bind(e.Var)
		case *For:
			bind(e.Var)
		case *Lambda:
			bind(e.Params...)
		case *Tabulate:
			bind(e.Indexes...)
		case *Use:
			mention(e.Var, false)
		case *Assign:
			mention(e.Var, true)
		case *Store:
			mention(e.Var, true)
		case *Append:
			mention(e.Var, true)
		}
		return true
	})
	return m
}
