// A Bayes point machine: a linear classifier with a posterior over its weights. It simulates its own data, with the
// weights 2, -1, 0, 0.5 and 1.
//
//   hunch run bayes-point.stan --method ep
transformed data {
  int N = 1000, D = 5;
  vector[D] truth = [2, -1, 0, 0.5, 1]';
  matrix[N, D] x;
  array[N] int label;
  for (n in 1:N) {
    real shared = normal_rng(0, 1);  // so the features, and with them the weights, are correlated
    for (d in 1:D) x[n, d] = normal_rng(shared, 0.7);
    label[n] = normal_rng(x[n] * truth, 1) > 0;
  }
}
parameters {
  vector[D] weight;
}
model {
  weight ~ normal(0, 3);
  label ~ bernoulli(Phi(x * weight));
}
