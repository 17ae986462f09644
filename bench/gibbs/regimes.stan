// Counts whose rate follows a hidden Markov chain. The priors tell the regimes apart. The data are simulated.
data {
  int T;
  array[T] int y;
  vector[2] shape;
  array[2] vector[2] stay;
}
parameters {
  array[2] simplex[2] move;
  vector<lower=0>[2] rate;
  array[T] int<lower=1, upper=2> z;
}
model {
  for (k in 1:2) move[k] ~ dirichlet(stay[k]);
  rate ~ gamma(shape, 2);
  for (t in 2:T) z[t] ~ categorical(move[z[t - 1]]);
  y ~ poisson(rate[z]);
}
