package syntax

import "slices"

// Parts returns the expressions and the statements directly inside s.
func Parts(s Stmt) (exprs []Expr, body []Stmt) {
	switch s := s.(type) {
	case *Decl:
		exprs = slices.Concat(s.Arrays, s.Sizes, []Expr{s.Lower, s.Upper, s.Offset, s.Multiplier, s.Value})
	case *Assign:
		exprs = []Expr{s.Target, s.Value}
	case *Increment:
		exprs = []Expr{s.Value}
	case *Tilde:
		exprs = []Expr{s.Density, s.Lower, s.Upper}
	case *Do:
		exprs = []Expr{s.Call}
	case *Message:
		exprs = slices.Clone(s.Parts)
	case *Jump:
		exprs = []Expr{s.Value}
	case *If:
		exprs, body = []Expr{s.Cond}, []Stmt{s.Then}
		if s.Else != nil {
			body = append(body, s.Else)
		}
	case *While:
		exprs, body = []Expr{s.Cond}, []Stmt{s.Body}
	case *For:
		exprs, body = []Expr{s.From, s.To}, []Stmt{s.Body}
	case *Block:
		body = s.Body
	}
	return slices.DeleteFunc(exprs, func(e Expr) bool { return e == nil }), body
}

// Walk visits some statements and all that are inside them, in order, each with its own expressions.
func Walk(body []Stmt, visit func(Stmt, []Expr)) {
	for _, s := range body {
		exprs, inner := Parts(s)
		visit(s, exprs)
		Walk(inner, visit)
	}
}

// Each visits e and all the expressions inside it.
func Each(e Expr, visit func(Expr)) {
	Find(e, func(e Expr) bool { visit(e); return false })
}
