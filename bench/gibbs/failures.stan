// Counts of failures of machines whose rates come from one population. The data are simulated.
data {
  int N, J;
  array[N] int machine, y;
  vector[N] hours;
}
parameters {
  real<lower=0> beta;
  vector<lower=0>[J] lambda;
}
model {
  beta ~ gamma(1, 1);
  lambda ~ gamma(2, beta);
  y ~ poisson(lambda[machine] .* hours);
}
