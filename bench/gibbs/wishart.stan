// The mean and the precision of some vectors. The data are simulated.
data {
  int N, D;
  array[N] vector[D] y;
  vector[D] zero;
  matrix[D, D] eye;
}
parameters {
  vector[D] mu;
  cov_matrix[D] Omega;
}
model {
  mu ~ multi_normal_prec(zero, 0.01 * eye);
  Omega ~ wishart(D + 1, eye);
  y ~ multi_normal_prec(mu, Omega);
}
