// A mixture of K vector Gaussians, fitted to points that are simulated from three. The evidence bound is highest for
// the true number:
//   hunch run clusters.stan --method vmp --data size.json, where size.json holds {"K": 3}
data {
  int<lower=1> K;
}
transformed data {
  int N = 300;
  array[3] vector[2] centres = {[-4, 0]', [3, 3]', [2, -3]'};
  array[3] matrix[2, 2] shapes = {[[1, 0.8], [0.8, 1]], [[0.5, 0], [0, 2]], [[2, -0.5], [-0.5, 0.5]]};
  array[N] vector[2] x;
  for (n in 1:N) x[n] = multi_normal_rng(centres[n % 3 + 1], shapes[n % 3 + 1]);
}
parameters {
  simplex[K] weight;
  array[K] vector[2] mu;
  array[K] cov_matrix[2] precision;
}
model {
  weight ~ dirichlet(rep_vector(1, K));
  mu ~ multi_normal(zeros_vector(2), 100 * identity_matrix(2));
  for (k in 1:K) precision[k] ~ wishart(3, identity_matrix(2));
  for (n in 1:N) {
    vector[K] each = log(weight);
    for (k in 1:K) each[k] += multi_normal_prec_lpdf(x[n] | mu[k], precision[k]);
    target += log_sum_exp(each);
  }
}
