// In a program that speaks of guides, a name stands for the definition that has $guided. before it, if there is one.

Optimize = (options, more) => {
  if (_.isFunction(options)) options = {...more, model: options}
  else if (_.isFunction(more)) options = {...options, model: more}
  if (!_.isFunction(options?.model)) $fail('Optimize needs a function for its model')
  const training = $training(options)
  for (let i = 0, objective; (objective = $train(training, options.model, $noise())) !== undefined; i++) if (options.onStep?.(i, objective)) break
  options.onFinish?.({history: $history(training)})
}
$optimizeThenSample = (options, model) => {
  Optimize({..._.omit(options, 'method', 'samples', 'onlyMAP', 'callbacks'), model})
  return SampleGuide(model, _.pick(options, 'samples', 'onlyMAP', 'callbacks'))
}
SampleGuide = (model, options) => ForwardSample(model, {...options, guide: true})
forwardGuide = model => SampleGuide(model, {samples: 1}).samples[0].value
dreamSample = model => ({data: $dream(model, $noise()).samples[0].value})

guide = thunk => { if ($treatment()) $runGuide(thunk) }
// The distribution that sample draws from, and its proposal, given its options.
$steered = (d, options) => $isSteered(options) ? $compound('', undefined, () => $drawSteered(d, options), x => method.score(d, x)) : d
$isSteered = options => (options?.guide !== undefined || options?.noAutoGuide || options?.reparam === false) && $treatment()
$drift = options => options?.driftKernel && !$isSteered(options) ? options.driftKernel : undefined
$drawSteered = (d, {guide, noAutoGuide, reparam}) => {
  const q = guide !== undefined ? $runGuide(guide, true) : noAutoGuide ? d : undefined, proposes = q !== undefined && $treatment() === 'proposing'
  $draws(q !== undefined, reparam === false)
  const x = sample(proposes ? q : d)
  $draws()
  if (q === undefined) return x
  const score = $scored(method.score(q, x))
  if (proposes) factor(method.score(d, x) - score)
  return x
}
$guided.mapData = (options, f) => $guiding() ? $guidedRows(options, f) : mapData(options, f)
$each.$guided.mapData = (options, f) => { if ($guiding()) $guidedRows(options, f); else mapData(options, f) }
$guidedRows = (options, f) => {
  const xs = $rows(options), batch = $splitRows(xs.length, options.batchSize, options.dreamBatchSize), n = (batch ?? xs).length, out = []
  for (let k = 0; k < n; k++) {
    const i = batch === undefined ? k : batch[k], datum = $beginRow(i) ?? xs[i]
    $append(out, f(datum, i))
  }
  $joinRows()
  return batch === undefined ? out : undefined
}
$dreamUp = d => { $draws(false, false, true); const x = sample(d); $draws(); return $dreamt(x) }

serializeParams = params => JSON.stringify(mapObject((name, x) => ({dims: x.dims, data: T.toScalars(x)}), params))
deserializeParams = saved => mapObject((name, x) => Tensor(x.dims, x.data), typeof saved === 'string' ? JSON.parse(saved) : saved)

stack = layers => x => reduce((layer, y) => layer(y), x, layers)
xavier = dims => dims.length === 2 ? tensorGaussian({mu: 0, sigma: Math.sqrt(2 / sum(dims)), dims}) : $fail('xavier is only for matrices')
$sized = (x, n) => x?.length === n ? x : $fail(`this network takes a vector of length ${n}`)
$weights = (name, options) => (options.param ?? param)({name, dims: [options.out, options.in], init: options.init ?? xavier})
$offsets = (name, options) => (options.param ?? param)({name, dims: [options.out, 1], mu: options.initb ?? 0, sigma: 0})
linear = (name, options) => { $sizes(name, options, 'in', 'out'); const w = $weights(name, options); return x => T.dot(w, x) }
bias = (name, options) => { $sizes(name, options, 'out'); const b = $offsets(name, options); return x => T.add(x, b) }
affine = (name, options) => {
  $sizes(name, options, 'in', 'out')
  const w = $weights(name + 'w', options), b = $offsets(name + 'b', options)
  return x => T.add(T.dot(w, x), b)
}
// A layer of a recurrent network reads some state, and then the input.
$gate = (name, options, size, layer = options.ctor ?? affine) => {
  const net = layer(name, {...options, in: size + options.xdim, out: size})
  return (state, x) => net(concat([$sized(state, size), $sized(x, options.xdim)]))
}
rnn = (name, options) => {
  $sizes(name, options, 'hdim', 'xdim')
  const net = $gate(name, options, options.hdim), output = options.output ?? tanh
  return (state, x) => output(net(state, x))
}
gru = (name, options) => {
  $sizes(name, options, 'hdim', 'xdim')
  const [update, reset, candidate] = map(part => $gate(name + part, options, options.hdim), ['update', 'reset', 'candidate'])
  return (state, x) => {
    const fresh = tanh(candidate(T.mul(state, sigmoid(reset(state, x))), x))
    return T.add(state, T.mul(sigmoid(update(state, x)), T.sub(fresh, state)))
  }
}
// The state is the memory, and then the output.
lstm = (name, options) => {
  $sizes(name, options, 'hdim', 'xdim')
  if (isOdd(options.hdim)) $fail(`the network ${name} needs an even number for hdim`)
  const size = options.hdim / 2, forget = $gate(name + 'forget', {...options, initb: 1}, size, affine)
  const [input, output, candidate] = map(part => $gate(name + part, options, size, affine), ['input', 'output', 'candidate'])
  return (state, x) => {
    const [old, h] = map(half => T.reshape(half, [size, 1]), T.split($sized(state, 2 * size), [size, size]))
    const memory = T.add(T.mul(sigmoid(forget(h, x)), old), T.mul(sigmoid(input(h, x)), tanh(candidate(h, x))))
    return concat([memory, T.mul(sigmoid(output(h, x)), tanh(memory))])
  }
}
