// Bayesian principal components. The rows are simulated from two components and noise of sd 0.5. The model has room
// for five, and switches off those that it does not need:
//   hunch run components.stan --method vmp --query strength,noise
// The status is 3: the estimates are good, but their intervals are far too narrow.
transformed data {
  int N = 150, D = 8, K = 5;
  matrix[2, D] truth = [[2, 2, 2, 2, -2, -2, -2, -2], [1, 1, -1, -1, 1, 1, -1, -1]];
  matrix[N, D] x;
  for (n in 1:N) x[n] = to_row_vector(normal_rng(3 + [std_normal_rng(), std_normal_rng()] * truth, 0.5));
}
parameters {
  vector<lower=0>[K] relevance; // the precision of a component's loadings
  matrix[K, D] loading;
  matrix[N, K] score;
  row_vector[D] centre;
  real<lower=0> noise;
}
model {
  relevance ~ gamma(0.001, 0.001);
  for (k in 1:K) loading[k] ~ normal(0, inv_sqrt(relevance[k]));
  to_vector(score) ~ std_normal();
  centre ~ normal(0, 10);
  noise ~ cauchy(0, 1);
  for (n in 1:N) x[n] ~ normal(centre + score[n] * loading, noise);
}
generated quantities {
  vector[K] strength = sort_desc(sqrt(rows_dot_self(loading) / D)); // truly 2, 1, 0, 0, 0
}
