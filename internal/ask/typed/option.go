package typed

// Option changes a Question. Package learn converts those below to element.Option, which keeps them out of the public API.
type Option struct{ set func(*Question) }

// NewOption wraps a change.
func NewOption(set func(*Question)) Option { return Option{set} }

// Apply does nothing for the zero Option.
func (o Option) Apply(q *Question) {
	if o.set != nil {
		o.set(q)
	}
}

// Briefly stops a preferred method after its first round of draws, which is often enough to show that a model has no weight.
func Briefly() Option { return Option{func(q *Question) { q.Brief = true }} }

// Captioned gives a caption to the nodes that have been asked about since the last one.
func Captioned(text string) Option {
	return Option{func(q *Question) {
		for _, n := range q.Wanted[len(q.Captions):] {
			q.Captions = append(q.Captions, Caption{Node: n, Text: text})
		}
	}}
}
