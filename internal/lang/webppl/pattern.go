package webppl

import (
	"github.com/dop251/goja/ast"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/script"
)

// eachName visits the names that a pattern binds.
func eachName(target ast.Expression, visit func(string)) {
	switch t := target.(type) {
	case *ast.Identifier:
		visit(t.Name.String())
	case *ast.AssignExpression:
		eachName(t.Left, visit)
	case *ast.PropertyShort:
		visit(t.Name.Name.String())
	case *ast.PropertyKeyed:
		eachName(t.Value, visit)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			eachName(element, visit)
		}
		eachName(t.Rest, visit)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			eachName(property, visit)
		}
		eachName(t.Rest, visit)
	}
}

func (l *lowerer) orDefault(given core.Expr, initial ast.Expression) core.Expr {
	if initial == nil {
		return given
	}
	return l.at(initial).Or(given, l.expression(initial))
}

// bind emits the statements that declare or assign the parts of a pattern.
func (l *lowerer) bind(target ast.Expression, declares bool, given func() core.Expr) {
	if target == nil {
		return
	}
	at := l.at(target)
	switch t := target.(type) {
	case *ast.AssignExpression:
		l.bind(t.Left, declares, func() core.Expr { return l.orDefault(given(), t.Right) })
	case *ast.ArrayPattern:
		_, list := l.temporary(l.library.Call(at, "$iterable", exprs{given()}))
		for i, element := range t.Elements {
			l.bind(element, declares, func() core.Expr { return l.member(at, list(), script.Number(float64(i))) })
		}
		l.bind(t.Rest, declares, func() core.Expr {
			return l.library.Call(at, "method.slice", exprs{list(), script.Number(float64(len(t.Elements)))})
		})
	case *ast.ObjectPattern:
		l.bindFields(t, declares, given())
	default:
		if name, ok := t.(*ast.Identifier); ok && declares {
			l.Declare(at, name.Name.String(), given)
		} else {
			l.Emit(l.update(t, false, func(script.Atom) core.Expr { return given() }))
		}
	}
}

func (l *lowerer) bindFields(pattern *ast.ObjectPattern, declares bool, given core.Expr) {
	at := l.at(pattern)
	_, record := l.temporary(given)
	taken := exprs{record()}
	for _, property := range pattern.Properties {
		var key script.Atom
		switch p := property.(type) {
		case *ast.PropertyShort:
			key = func() core.Expr { return script.Text(p.Name.Name.String()) }
			l.bind(&p.Name, declares, func() core.Expr { return l.orDefault(l.member(at, record(), key()), p.Initializer) })
		case *ast.PropertyKeyed:
			_, key = l.temporary(l.key(p))
			l.bind(p.Value, declares, func() core.Expr { return l.member(at, record(), key()) })
		}
		taken = append(taken, key())
	}
	l.bind(pattern.Rest, declares, func() core.Expr { return l.library.Call(at, "_.omit", taken) })
}

// update assigns to a variable, an item or a field. The new value may use the old. If it is valued, it gives the new one.
func (l *lowerer) update(target ast.Expression, valued bool, next func(old script.Atom) core.Expr) core.Expr {
	at := l.at(target)
	if name, ok := target.(*ast.Identifier); ok {
		b := l.Use(name.Name.String())
		switch {
		case b == nil:
			l.refuse(name, name.Name.String()+" is assigned, but was never declared", "Declare it with let.")
		case b.Constant:
			l.refuse(name, name.Name.String()+" is a constant, and cannot be assigned", "Declare it with let.")
		}
		old := func() core.Expr { return &core.Use{At: core.At(at), Var: b.Var} }
		assign := l.Assign(at, b, next(old))
		if valued {
			return &core.Block{Body: exprs{assign, old()}}
		}
		return assign
	}
	of, key := l.place(target)
	if of == nil {
		l.refuse(target, "this cannot be assigned", "")
	}
	return at.With(exprs{l.expression(of), key()}, func(place []script.Atom) core.Expr {
		old := func() core.Expr { return l.member(at, place[0](), place[1]()) }
		return l.library.Call(at, "$set", exprs{place[0](), place[1](), l.putIn(next(old), target)})
	})
}

// place takes an item or a field apart, and gives nil for anything else.
func (l *lowerer) place(e ast.Expression) (of ast.Expression, key func() core.Expr) {
	switch e := e.(type) {
	case *ast.DotExpression:
		return e.Left, func() core.Expr { return script.Text(e.Identifier.Name.String()) }
	case *ast.BracketExpression:
		return e.Left, func() core.Expr { return l.expression(e.Member) }
	}
	return nil, nil
}

func (l *lowerer) member(at at, of, key core.Expr) core.Expr {
	if constant, ok := key.(*core.Const); ok && constant.Value.Object == core.String("length") {
		return &core.Length{At: core.At(at), Of: of, Otherwise: l.host("$length")}
	}
	return &core.Member{At: core.At(at), Of: of, Key: key, Otherwise: l.host("$get")}
}
