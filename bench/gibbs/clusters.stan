// A mixture of Gaussians, with a label for each row. The priors tell the clusters apart. The data are simulated.
data {
  int N, K;
  vector[N] y;
  vector[K] centre, ones;
}
parameters {
  simplex[K] w;
  vector[K] mu;
  vector<lower=0>[K] tau;
  array[N] int<lower=1, upper=K> z;
}
model {
  w ~ dirichlet(ones);
  mu ~ normal(centre, 1);
  tau ~ gamma(2, 2);
  for (n in 1:N) {
    z[n] ~ categorical(w);
    y[n] ~ normal(mu[z[n]], 1 / sqrt(tau[z[n]]));
  }
}
