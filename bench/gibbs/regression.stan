// A linear regression with correlated predictors. The data are simulated.
data {
  int N, K;
  matrix[N, K] x;
  vector[N] y;
}
parameters {
  real alpha;
  vector[K] beta;
  real<lower=0> tau;
}
model {
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  tau ~ gamma(1, 1);
  y ~ normal(alpha + x * beta, 1 / sqrt(tau));
}
