// How heavy is a penguin, given its flippers, its species and its island? The data are named like the columns of the
// Palmer penguins table, so the labels of species and islands need no coding, and the two counts are deduced.
// The table beside this file is simulated, with typical = 4.2, per_cm = 0.4 and sigma = 0.37, and lacks two masses.
data {
  int<lower=0> N;
  int<lower=1> islands, kinds;
  array[N] int<lower=1, upper=islands> island;
  array[N] int<lower=1, upper=kinds> species;
  vector[N] flipper_length_mm;
  vector<lower=0>[N] body_mass_g;
}
transformed data {
  vector[N] longer_cm = (flipper_length_mm - mean(flipper_length_mm)) / 10;
}
parameters {
  // All are in kilograms, so that their sizes are near 1.
  real typical, per_cm;
  real<lower=0> sigma, island_sd, species_sd;
  vector[islands] by_island;
  vector[kinds] by_species;
}
model {
  typical ~ normal(4, 1);
  per_cm ~ normal(0, 1);
  sigma ~ normal(0, 1);
  // Three groups say little about their spread, so these priors matter for an unseen one.
  island_sd ~ gamma(8, 80);
  species_sd ~ gamma(8, 20);
  by_island ~ normal(0, island_sd);
  by_species ~ normal(0, species_sd);
  vector[N] kg = typical + per_cm * longer_cm + by_island[island] + by_species[species];
  body_mass_g ~ normal(1000 * kg, 1000 * sigma);
}
