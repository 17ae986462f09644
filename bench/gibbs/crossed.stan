// Ratings with an effect of the rater and of the item. The data are simulated.
data {
  int N, I, J;
  array[N] int rater, item;
  vector[N] x, y;
}
parameters {
  real alpha, beta;
  vector<lower=0>[3] tau;
  vector[I] u;
  vector[J] v;
}
model {
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  tau ~ gamma(1, 1);
  u ~ normal(0, inv_sqrt(tau[1]));
  v ~ normal(0, inv_sqrt(tau[2]));
  y ~ normal(alpha + beta * x + u[rater] + v[item], inv_sqrt(tau[3]));
}
