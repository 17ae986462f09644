// To sample one of these is to make its scalar choices one by one, so every method can work on them.

uniformDraw = xs => {
  if (_.isPlainObject(xs)) xs = xs.vs ?? xs
  if (xs.length > 0) return xs[sample(RandomInteger({n: xs.length}))]
  $lengthOf(xs) // which must be a list
}
$named.uniformDraw = xs => {
  if (_.isPlainObject(xs)) xs = xs.vs ?? xs
  if (xs.length > 0) return Array.isArray(xs) && $atoms(xs) ? sample(Categorical({vs: xs})) : xs[$index(sample(RandomInteger({n: xs.length})))]
  $lengthOf(xs)
}
gaussianDrift = ({mu, sigma, width = 0.7 * sigma}) => sample(Gaussian({mu, sigma}), {driftKernel: x => Gaussian({mu: x, sigma: width})})
uniformDrift = ({a, b, width = 0.1}) =>
  sample(Uniform({a, b}), {driftKernel: x => Uniform({a: Math.max(a, x - width), b: Math.min(b, x + width)})})
dirichletDrift = ({alpha, concentration = 10}) => sample(Dirichlet({alpha}), {driftKernel: x => Dirichlet({alpha: T.mul(x, concentration)})})
makeDirichletDiscrete = counts => () => {
  const drawn = discrete(counts)
  counts = mapIndexed((i, count) => count + (i === drawn), counts)
  return drawn
}
makeBetaBernoulli = counts => { const draw = makeDirichletDiscrete(counts); return () => draw() === 0 }

// A helper takes a record of parameters, or the parameters in order.
$named = (args, ...names) => _.isPlainObject(args[0]) ? args[0] : _.zipObject(names, args)
$scalars = xs => util.isTensor(xs) ? T.toScalars(xs) : xs
$needs = (name, params, ...keys) => { for (const key of keys) if (params?.[key] === undefined) $fail(`${name} lacks its parameter ${key}`) }

Delta = params => $compound('Delta', params, () => params.v, x => _.isEqual(x, params.v) ? 0 : -Infinity, () => [params.v])
delta = (...args) => $named(args, 'v').v
ImproperUniform = () => $compound('ImproperUniform', {}, () => $fail('ImproperUniform cannot be sampled'), x => 0)

// The elements of a tensor are independent, and element i has the distribution at(i). Where it can, whole(x) scores them all at once.
$independent = (name, params, dims, at, whole, support) => $compound(name, params,
  () => Tensor(dims, mapN(i => sample(at(i)), product(dims))),
  x => util.isTensor(x) && x.length === product(dims) ? whole(x) ?? sum(mapIndexed((i, y) => at(i).score(y), T.toScalars(x))) : -Infinity,
  support)
DiagCovGaussian = params => {
  $needs('DiagCovGaussian', params, 'mu', 'sigma')
  return $independent('DiagCovGaussian', params, dims(params.mu), i => Gaussian({mu: T.get(params.mu, i), sigma: T.get(params.sigma, i)}),
    x => $scoreAll('normal', x, params.mu, params.sigma))
}
diagCovGaussian = (...args) => sample(DiagCovGaussian($named(args, 'mu', 'sigma')))
TensorGaussian = params => {
  $needs('TensorGaussian', params, 'dims')
  return $independent('TensorGaussian', params, params.dims, constF(Gaussian(params)), x => $scoreAll('normal', x, params.mu, params.sigma))
}
tensorGaussian = (...args) => sample(TensorGaussian($named(args, 'mu', 'sigma', 'dims')))
TensorLaplace = params => {
  $needs('TensorLaplace', params, 'dims')
  return $independent('TensorLaplace', params, params.dims, constF(Laplace(params)), x => $scoreAll('double_exponential', x, params.location, params.scale))
}
tensorLaplace = (...args) => sample(TensorLaplace($named(args, 'location', 'scale', 'dims')))
MultivariateBernoulli = params => {
  $needs('MultivariateBernoulli', params, 'ps')
  const ps = params.ps
  return $independent('MultivariateBernoulli', params, [ps.length, 1], i => Bernoulli({p: util.isTensor(ps) ? T.get(ps, i) : ps[i]}), x => $scoreAll('bernoulli', x, ps),
    () => mapN(bits => Vector(mapN(i => bits >> i & 1, ps.length)), 2 ** ps.length))
}
multivariateBernoulli = (...args) => sample(MultivariateBernoulli($named(args, 'ps')))

// Each element is Gaussian, given those before it.
MultivariateGaussian = params => {
  $needs('MultivariateGaussian', params, 'mu', 'cov')
  const mu = T.toScalars(params.mu), root = $nested(T.cholesky(params.cov))
  if (root.length !== mu.length) $fail(`mu has ${mu.length} elements, but cov has ${root.length} rows`)
  const walk = visit => {
    const standard = [], out = []
    for (let i = 0; i < mu.length; i++) {
      const mean = mu[i] + sum(map2((z, weight) => z * weight, standard, root[i]))
      const [x, result] = visit(Gaussian({mu: mean, sigma: root[i][i]}), i)
      $append(standard, (x - mean) / root[i][i])
      $append(out, result)
    }
    return out
  }
  return $compound('MultivariateGaussian', params,
    () => Vector(walk(d => { const x = sample(d); return [x, x] })),
    x => x.length === mu.length ? sum(walk((d, i) => [T.get(x, i), d.score(T.get(x, i))])) : -Infinity)
}
multivariateGaussian = (...args) => sample(MultivariateGaussian($named(args, 'mu', 'cov')))

// Each count is binomial, given those before it.
Multinomial = params => {
  $needs('Multinomial', params, 'ps', 'n')
  const ps = $scalars(params.ps), tails = reduce((p, later) => cons(p + (later[0] ?? 0), later), [], ps)
  const count = (i, left) => Binomial({p: tails[i] > 0 ? Math.min(ps[i] / tails[i], 1) : 1, n: left})
  const splits = (i, left) => i === ps.length - 1 ? [[left]] : _.flatMap(_.range(left, -1), k => map(later => cons(k, later), splits(i + 1, left - k)))
  return $compound('Multinomial', params,
    () => { const counts = []; for (let i = 0, left = params.n; i < ps.length; left -= counts[i++]) $append(counts, sample(count(i, left))); return counts },
    counts => {
      if (counts.length !== ps.length || sum(counts) !== params.n || any(k => k < 0, counts)) return -Infinity
      let score = 0
      for (let i = 0, left = params.n; i < ps.length; left -= counts[i++]) score += count(i, left).score(counts[i])
      return score
    },
    () => splits(0, params.n))
}
multinomial = (...args) => sample(Multinomial($named(args, 'ps', 'n')))

$mixture = (name, params, weights, at, n, support) => $compound(name, params, () => sample(at(sample(weights))),
  x => $logSum(mapN(i => weights.score(i) + at(i).score(x), n)), support)
Mixture = params => {
  $needs('Mixture', params, 'dists', 'ps')
  const dists = params.dists
  if (dists.length !== params.ps.length) $fail(`Mixture has ${dists.length} dists, but ${params.ps.length} ps`)
  const support = any(d => d.isContinuous, dists) ? undefined : () => _.uniqWith(_.flatMap(dists, d => d.support()), _.isEqual)
  return $mixture('Mixture', params, Discrete({ps: params.ps}), i => dists[i], dists.length, support)
}
mixture = (...args) => sample(Mixture($named(args, 'dists', 'ps')))
// The default width is Silverman's rule.
KDE = params => {
  $needs('KDE', params, 'data')
  const data = params.data, n = data.length, vectors = util.isTensor(data[0]), d = vectors ? data[0].length : 1
  const width = params.width ?? (vectors ?
    Vector(mapN(k => listStdev(map(x => T.get(x, k), data)) * (4 / (d + 2) / n) ** (1 / (d + 4)), d)) : 1.06 * listStdev(data) * n ** -0.2)
  return $mixture('KDE', {data, width}, RandomInteger({n}), i => vectors ? DiagCovGaussian({mu: data[i], sigma: width}) : Gaussian({mu: data[i], sigma: width}), n)
}

LogitNormal = params => {
  $needs('LogitNormal', params, 'a', 'b')
  const {a, b} = params, base = Gaussian(params)
  return $compound('LogitNormal', params, () => a + (b - a) * Math.sigmoid(sample(base)),
    x => x > a && x < b ? base.score(Math.log((x - a) / (b - x))) - Math.log((x - a) * (b - x) / (b - a)) : -Infinity)
}
logitNormal = (...args) => sample(LogitNormal($named(args, 'mu', 'sigma', 'a', 'b')))
IspNormal = params => $compound('IspNormal', params, () => Math.softplus(gaussian(params)),
  x => x > 0 ? Gaussian(params).score(Math.log(Math.expm1(x))) - Math.log(-Math.expm1(-x)) : -Infinity)
ispNormal = (...args) => sample(IspNormal($named(args, 'mu', 'sigma')))
LogisticNormal = params => {
  const base = DiagCovGaussian(params)
  return $compound('LogisticNormal', params, () => squishToProbSimplex(sample(base)), x => {
    const logs = map(Math.log, T.toScalars(x))
    return base.score(Vector(map(y => y - last(logs), most(logs)))) - sum(logs)
  })
}
logisticNormal = (...args) => sample(LogisticNormal($named(args, 'mu', 'sigma')))
