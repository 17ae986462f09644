// Click-through rates. An impression has one value of each field (advert, page, region, …), and each value has a weight, so
// it reads 4 of the 1,200. The model simulates its own data, and reports how its weights compare with the true ones.
//
//   hunch run clicks.stan --method ep --query bias,agreement
transformed data {
  int N = 20000, fields = 4, values = 300;
  real true_base = -1, spread = 0.5;
  vector[fields * values] truth;
  for (i in 1:fields * values) truth[i] = normal_rng(0, spread);
  array[N, fields] int feature;
  array[N] int clicked;
  for (n in 1:N) {
    for (f in 1:fields) feature[n, f] = (f - 1) * values + discrete_range_rng(1, values);
    clicked[n] = normal_rng(true_base + sum(truth[feature[n]]), 1) > 0;
  }
}
parameters {
  real base;
  vector[fields * values] weight;
}
model {
  base ~ normal(0, 2);
  weight ~ normal(0, spread);
  for (n in 1:N) clicked[n] ~ bernoulli(Phi(base + sum(weight[feature[n]])));
}
generated quantities {
  real bias = base - true_base + fields * mean(weight - truth);  // the error of the average score
  real agreement = dot_product(weight, truth) / (norm2(weight) * norm2(truth));  // 1 at best, and 0 for a guess
}
