// Groups whose means come from one population. The data are simulated.
data {
  int N, J;
  array[N] int group;
  vector[N] y;
}
parameters {
  real mu;
  real<lower=0> between, within;
  vector[J] theta;
}
model {
  mu ~ normal(0, 10);
  between ~ inv_gamma(1, 1);
  within ~ inv_gamma(1, 1);
  theta ~ normal(mu, sqrt(between));
  y ~ normal(theta[group], sqrt(within));
}
