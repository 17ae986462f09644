// TrueSkill with draws. Each side has a skill at each of its matches, which drifts from one to the next. It wins if it
// performs better by more than a margin. The matches in trueskill.json are simulated, and team 1 is the weakest.
//
//   hunch run trueskill.stan --data trueskill.json --method adf --query rating   # the classic online ratings
//   hunch run trueskill.stan --data trueskill.json --method ep --query rating    # through time: later matches inform earlier skills
data {
  int<lower=0> N;
  int<lower=1> teams;
  array[N, 2] int<lower=1, upper=teams> side;
  array[N] int<lower=0, upper=3> winner;  // 1 or 2; 0 for a draw; 3 if the result is not known
}
transformed data {
  real mu = 25, sigma = mu / 3, drift = sigma / 100;
  real noise = sqrt2() * sigma / 2;           // of the difference between two performances
  real margin = inv_Phi((1 + 0.1) / 2) * noise;  // equals draw one match in ten

  // Skill 2n - 1 is the first side's at match n, and skill 2n is the second's.
  array[2 * N] int previous;
  array[teams] int latest = rep_array(0, teams);
  for (n in 1:N) {
    for (k in 1:2) {
      previous[2 * n - 2 + k] = latest[side[n, k]];
      latest[side[n, k]] = 2 * n - 2 + k;
    }
  }
}
parameters {
  vector[2 * N] skill;
}
model {
  for (i in 1:2 * N) {
    if (previous[i] == 0) skill[i] ~ normal(mu, hypot(sigma, drift));
    else skill[i] ~ normal(skill[previous[i]], drift);
  }
  for (n in 1:N) {
    real lead = skill[2 * n - 1] - skill[2 * n];
    if (winner[n] == 1) target += normal_lcdf(lead | margin, noise);
    else if (winner[n] == 2) target += normal_lccdf(lead | -margin, noise);
    else if (winner[n] == 0) target += log(Phi((lead + margin) / noise) - Phi((lead - margin) / noise));
  }
}
generated quantities {
  vector[teams] rating;
  for (t in 1:teams) rating[t] = latest[t] > 0 ? skill[latest[t]] : normal_rng(mu, sigma);
}
