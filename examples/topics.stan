// Latent Dirichlet allocation, on D simulated documents of 500 words. Each of ten topics truly puts 0.9 of its
// weight on its own hundred words. With 2,000 documents there are a million tokens:
//   hunch run topics.stan --method vmp --query purity --data size.json, where size.json holds {"D": 2000}
data {
  int<lower=1> D;
}
transformed data {
  int K = 10, V = 1000, L = 500;
  array[D, L] int<lower=1, upper=V> word;
  for (d in 1:D) {
    array[K] int counts = multinomial_rng(dirichlet_rng(rep_vector(0.2, K)), L);
    int i = 0;
    for (k in 1:K) {
      for (token in 1:counts[k]) {
        i += 1;
        word[d, i] = bernoulli_rng(8.0 / 9) ? discrete_range_rng(100 * k - 99, 100 * k) : discrete_range_rng(1, V);
      }
    }
  }
}
parameters {
  array[K] simplex[V] topic;
  array[D] simplex[K] mix;
  array[D, L] int<lower=1, upper=K> z;
}
model {
  topic ~ dirichlet(rep_vector(0.5, V));
  mix ~ dirichlet(rep_vector(0.2, K));
  for (d in 1:D) {
    z[d] ~ categorical(mix[d]);
    for (i in 1:L) word[d, i] ~ categorical(topic[z[d, i]]);
  }
}
generated quantities {
  vector[K] purity = zeros_vector(K); // the most weight that any topic gives to each hundred words
  for (block in 1:K) for (k in 1:K) purity[block] = fmax(purity[block], sum(topic[k, 100 * block - 99 : 100 * block]));
}
