// How heavy is a penguin, given its flippers, its species and its island? The data are named like the columns of the
// Palmer penguins table, so the labels of species and islands need no coding, and the two counts are deduced.
data {
  int<lower=0> N;
  int<lower=1> islands, kinds;
  array[N] int<lower=1, upper=islands> island;
  array[N] int<lower=1, upper=kinds> species;
  vector[N] flipper_length_mm;
  vector<lower=0>[N] body_mass_g;
}
parameters {
  real typical;       // grams, with flippers of the mean length
  real per_mm;
  real<lower=0> sigma, island_sd, species_sd;
  vector[islands] by_island;
  vector[kinds] by_species;
}
model {
  typical ~ normal(4000, 1000);
  per_mm ~ normal(0, 100);
  sigma ~ normal(0, 1000);
  island_sd ~ normal(0, 200);
  species_sd ~ normal(0, 500);
  by_island ~ normal(0, island_sd);
  by_species ~ normal(0, species_sd);
  body_mass_g ~ normal(typical + per_mm * (flipper_length_mm - mean(flipper_length_mm))
                       + by_island[island] + by_species[species], sigma);
}
