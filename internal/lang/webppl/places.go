package webppl

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/hunch/hunch/internal/core"
)

// putIn notes that a value goes to a part of a variable, if choices are to be named, and returns the value. An item
// with no index is the one past the end.
func (l *lowerer) putIn(value core.Expr, target ast.Expression) core.Expr {
	if l.library.Places == nil || !l.users {
		return value
	}
	var keys exprs
	for of, key := l.place(target); of != nil; of, key = l.place(of) {
		if item, ok := target.(*ast.BracketExpression); !ok || item.Member != nil && isReading(item.Member) {
			keys = append(keys, key())
		} else if item.Member == nil && isReading(of) {
			keys = append(keys, &core.Length{Of: l.expression(of)})
		} else {
			return value
		}
		target = of
	}
	if !isReading(target) {
		return value
	}
	if whole, ok := l.expression(target).(*core.Use); ok {
		slices.Reverse(keys)
		l.library.Put(value, core.Place{Within: core.InVariable, Var: whole.Var, Keys: keys})
	}
	return value
}

// isReading reports whether an expression only reads variables, so that it may be lowered twice.
func isReading(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.Identifier, *ast.NumberLiteral, *ast.StringLiteral:
		return true
	case *ast.DotExpression:
		return isReading(e.Left)
	case *ast.BracketExpression:
		return isReading(e.Left) && isReading(e.Member)
	case *ast.BinaryExpression:
		return isReading(e.Left) && isReading(e.Right)
	}
	return false
}
