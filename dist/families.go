package dist

import "github.com/hunch/hunch/internal/families/builtin"

var (
	normal         = builtin.NewForm("normal", "Normal", "mean", "sd")
	studentT       = builtin.NewForm("student_t", "StudentT", "df", "location", "scale")
	cauchy         = builtin.NewForm("cauchy", "Cauchy", "location", "scale")
	halfNormal     = builtin.NewForm("half_normal", "HalfNormal", "scale")
	halfCauchy     = builtin.NewForm("half_cauchy", "HalfCauchy", "scale")
	laplace        = builtin.NewForm("double_exponential", "Laplace", "location", "scale")
	logistic       = builtin.NewForm("logistic", "Logistic", "location", "scale")
	gumbel         = builtin.NewForm("gumbel", "Gumbel", "location", "scale")
	skewNormal     = builtin.NewForm("skew_normal", "SkewNormal", "location", "scale", "shape")
	expModNormal   = builtin.NewForm("exp_mod_normal", "ExpModNormal", "mean", "sd", "rate")
	uniform        = builtin.NewForm("uniform", "Uniform", "lo", "hi")
	beta           = builtin.NewForm("beta", "Beta", "a", "b")
	betaProportion = builtin.NewForm("beta_proportion", "BetaProportion", "mean", "precision")
	vonMises       = builtin.NewForm("von_mises", "VonMises", "location", "concentration")
	exponential    = builtin.NewForm("exponential", "Exponential", "rate")
	gamma          = builtin.NewForm("gamma", "Gamma", "shape", "rate")
	invGamma       = builtin.NewForm("inv_gamma", "InvGamma", "shape", "scale")
	chiSquare      = builtin.NewForm("chi_square", "ChiSquare", "df")
	logNormal      = builtin.NewForm("lognormal", "LogNormal", "mu", "sigma")
	logLogistic    = builtin.NewForm("loglogistic", "LogLogistic", "scale", "shape")
	weibull        = builtin.NewForm("weibull", "Weibull", "shape", "scale")
	frechet        = builtin.NewForm("frechet", "Frechet", "shape", "scale")
	rayleigh       = builtin.NewForm("rayleigh", "Rayleigh", "scale")
	pareto         = builtin.NewForm("pareto", "Pareto", "minimum", "shape")
	bernoulli      = builtin.NewForm("bernoulli", "Bernoulli", "p")
	bernoulliLogit = builtin.NewForm("bernoulli_logit", "BernoulliLogit", "logOdds")
	uniformInt     = builtin.NewForm("discrete_range", "UniformInt", "lo", "hi")
	binomial       = builtin.NewForm("binomial", "Binomial", "n", "p")
	binomialLogit  = builtin.NewForm("binomial_logit", "BinomialLogit", "n", "logOdds")
	betaBinomial   = builtin.NewForm("beta_binomial", "BetaBinomial", "n", "a", "b")
	hypergeometric = builtin.NewForm("hypergeometric", "Hypergeometric", "draws", "successes", "failures")
	poisson        = builtin.NewForm("poisson", "Poisson", "rate")
	poissonLog     = builtin.NewForm("poisson_log", "PoissonLog", "logRate")
	negBinomial    = builtin.NewForm("neg_binomial_2", "NegBinomial", "mean", "precision")
)

// Normal is the normal distribution with a mean and a standard deviation.
func Normal(mean, sd float64) Real { return Real(normal.With(mean, sd, 0)) }

// StudentT is Student's t distribution with df degrees of freedom.
func StudentT(df, location, scale float64) Real { return Real(studentT.With(df, location, scale)) }

// Cauchy is the Cauchy distribution.
func Cauchy(location, scale float64) Real { return Real(cauchy.With(location, scale, 0)) }

// HalfNormal is the distribution of the absolute value of a Normal(0, scale) variable.
func HalfNormal(scale float64) Real { return Real(halfNormal.With(scale, 0, 0)) }

// HalfCauchy is the distribution of the absolute value of a Cauchy(0, scale) variable.
func HalfCauchy(scale float64) Real { return Real(halfCauchy.With(scale, 0, 0)) }

// Laplace is the double exponential distribution.
func Laplace(location, scale float64) Real { return Real(laplace.With(location, scale, 0)) }

// Logistic is the logistic distribution.
func Logistic(location, scale float64) Real { return Real(logistic.With(location, scale, 0)) }

// Gumbel is the Gumbel distribution of a maximum.
func Gumbel(location, scale float64) Real { return Real(gumbel.With(location, scale, 0)) }

// SkewNormal is the skew normal distribution, which leans right for a positive shape.
func SkewNormal(location, scale, shape float64) Real {
	return Real(skewNormal.With(location, scale, shape))
}

// ExpModNormal is the distribution of the sum of a normal variable and an exponential one.
func ExpModNormal(mean, sd, rate float64) Real { return Real(expModNormal.With(mean, sd, rate)) }

// Uniform is the uniform distribution between two numbers.
func Uniform(lo, hi float64) Real { return Real(uniform.With(lo, hi, 0)) }

// Beta is the beta distribution, whose mean is a/(a + b).
func Beta(a, b float64) Real { return Real(beta.With(a, b, 0)) }

// BetaProportion is the beta distribution with a = mean·precision and a + b = precision.
func BetaProportion(mean, precision float64) Real {
	return Real(betaProportion.With(mean, precision, 0))
}

// VonMises is the von Mises distribution of an angle in radians.
func VonMises(location, concentration float64) Real {
	return Real(vonMises.With(location, concentration, 0))
}

// Exponential is the exponential distribution, whose mean is 1/rate.
func Exponential(rate float64) Real { return Real(exponential.With(rate, 0, 0)) }

// Gamma is the gamma distribution, whose mean is shape/rate.
func Gamma(shape, rate float64) Real { return Real(gamma.With(shape, rate, 0)) }

// InvGamma is the distribution of the inverse of a Gamma(shape, scale) variable.
func InvGamma(shape, scale float64) Real { return Real(invGamma.With(shape, scale, 0)) }

// ChiSquare is the χ² distribution with df degrees of freedom.
func ChiSquare(df float64) Real { return Real(chiSquare.With(df, 0, 0)) }

// LogNormal is the distribution of a number whose log is Normal(mu, sigma).
func LogNormal(mu, sigma float64) Real { return Real(logNormal.With(mu, sigma, 0)) }

// LogLogistic is the log-logistic distribution, whose median is scale.
func LogLogistic(scale, shape float64) Real { return Real(logLogistic.With(scale, shape, 0)) }

// Weibull is the Weibull distribution.
func Weibull(shape, scale float64) Real { return Real(weibull.With(shape, scale, 0)) }

// Frechet is the Fréchet distribution.
func Frechet(shape, scale float64) Real { return Real(frechet.With(shape, scale, 0)) }

// Rayleigh is the Rayleigh distribution.
func Rayleigh(scale float64) Real { return Real(rayleigh.With(scale, 0, 0)) }

// Pareto is the Pareto distribution of numbers from a minimum up.
func Pareto(minimum, shape float64) Real { return Real(pareto.With(minimum, shape, 0)) }

// Bernoulli is true with probability p.
func Bernoulli(p float64) Bool { return Bool(bernoulli.With(p, 0, 0)) }

// BernoulliLogit is true with probability 1/(1 + exp(−logOdds)).
func BernoulliLogit(logOdds float64) Bool { return Bool(bernoulliLogit.With(logOdds, 0, 0)) }

// UniformInt is the uniform distribution on the integers from lo to hi, both included.
func UniformInt(lo, hi int) Int { return Int(uniformInt.With(float64(lo), float64(hi), 0)) }

// Binomial counts the successes in n trials, each of probability p.
func Binomial(n int, p float64) Int { return Int(binomial.With(float64(n), p, 0)) }

// BinomialLogit is Binomial with the probability given by its log odds.
func BinomialLogit(n int, logOdds float64) Int {
	return Int(binomialLogit.With(float64(n), logOdds, 0))
}

// BetaBinomial is Binomial with a probability drawn from Beta(a, b).
func BetaBinomial(n int, a, b float64) Int { return Int(betaBinomial.With(float64(n), a, b)) }

// Hypergeometric counts the successes among some draws, without replacement, from an urn.
func Hypergeometric(draws, successes, failures int) Int {
	return Int(hypergeometric.With(float64(draws), float64(successes), float64(failures)))
}

// Poisson is the Poisson distribution, whose mean is rate.
func Poisson(rate float64) Count { return Count(poisson.With(rate, 0, 0)) }

// PoissonLog is Poisson with the rate given by its log.
func PoissonLog(logRate float64) Count { return Count(poissonLog.With(logRate, 0, 0)) }

// NegBinomial is the negative binomial distribution, whose variance is mean + mean²/precision.
func NegBinomial(mean, precision float64) Count { return Count(negBinomial.With(mean, precision, 0)) }
