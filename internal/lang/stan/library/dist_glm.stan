// Generalised linear models are the plain distributions at a linear predictor; the optimiser fuses the two.

real normal_id_glm_lpdf(real y, matrix x, real alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(real y, matrix x, real alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(real y, matrix x, vector alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(real y, matrix x, vector alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, row_vector x, real alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, row_vector x, real alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, row_vector x, vector alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, row_vector x, vector alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, matrix x, real alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, matrix x, real alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, matrix x, vector alpha, vector beta, real sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }
real normal_id_glm_lpdf(vector y, matrix x, vector alpha, vector beta, vector sigma) { return normal_lpdf(y | x * beta + alpha, sigma); }

real bernoulli_logit_glm_lpmf(int y, matrix x, real alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
real bernoulli_logit_glm_lpmf(int y, matrix x, vector alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
real bernoulli_logit_glm_lpmf(array[] int y, row_vector x, real alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
real bernoulli_logit_glm_lpmf(array[] int y, row_vector x, vector alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
real bernoulli_logit_glm_lpmf(array[] int y, matrix x, real alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
real bernoulli_logit_glm_lpmf(array[] int y, matrix x, vector alpha, vector beta) { return bernoulli_logit_lpmf(y | x * beta + alpha); }
array[] int bernoulli_logit_glm_rng(row_vector x, vector alpha, vector beta) { return bernoulli_logit_rng(x * beta + alpha); }
array[] int bernoulli_logit_glm_rng(matrix x, vector alpha, vector beta) { return bernoulli_logit_rng(x * beta + alpha); }

real binomial_logit_glm_lpmf(int y, int N, matrix x, real alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(int y, int N, matrix x, vector alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(int y, array[] int N, matrix x, real alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(int y, array[] int N, matrix x, vector alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, int N, matrix x, real alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, int N, matrix x, vector alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, array[] int N, row_vector x, real alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, array[] int N, row_vector x, vector alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, array[] int N, matrix x, real alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }
real binomial_logit_glm_lpmf(array[] int y, array[] int N, matrix x, vector alpha, vector beta) { return binomial_logit_lpmf(y | N, x * beta + alpha); }

real poisson_log_glm_lpmf(int y, matrix x, real alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }
real poisson_log_glm_lpmf(int y, matrix x, vector alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }
real poisson_log_glm_lpmf(array[] int y, row_vector x, real alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }
real poisson_log_glm_lpmf(array[] int y, row_vector x, vector alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }
real poisson_log_glm_lpmf(array[] int y, matrix x, real alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }
real poisson_log_glm_lpmf(array[] int y, matrix x, vector alpha, vector beta) { return poisson_log_lpmf(y | x * beta + alpha); }

real neg_binomial_2_log_glm_lpmf(int y, matrix x, real alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }
real neg_binomial_2_log_glm_lpmf(int y, matrix x, vector alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }
real neg_binomial_2_log_glm_lpmf(array[] int y, row_vector x, real alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }
real neg_binomial_2_log_glm_lpmf(array[] int y, row_vector x, vector alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }
real neg_binomial_2_log_glm_lpmf(array[] int y, matrix x, real alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }
real neg_binomial_2_log_glm_lpmf(array[] int y, matrix x, vector alpha, vector beta, real phi) { return neg_binomial_2_log_lpmf(y | x * beta + alpha, phi); }

real ordered_logistic_glm_lpmf(int y, row_vector x, vector beta, vector c) { return ordered_logistic_lpmf(y | x * beta, c); }
real ordered_logistic_glm_lpmf(int y, matrix x, vector beta, vector c) { return ordered_logistic_lpmf(rep_array(y, rows(x)) | x * beta, c); }
real ordered_logistic_glm_lpmf(array[] int y, row_vector x, vector beta, vector c) { return ordered_logistic_lpmf(y | rep_vector(x * beta, size(y)), c); }
real ordered_logistic_glm_lpmf(array[] int y, matrix x, vector beta, vector c) { return ordered_logistic_lpmf(y | x * beta, c); }

real categorical_logit_glm_lpmf(int y, row_vector x, vector alpha, matrix beta) { return categorical_logit_lpmf(y | (x * beta)' + alpha); }
real categorical_logit_glm_lpmf(int y, matrix x, vector alpha, matrix beta) { return categorical_logit_glm_lpmf(rep_array(y, rows(x)) | x, alpha, beta); }
real categorical_logit_glm_lpmf(array[] int y, row_vector x, vector alpha, matrix beta) { return categorical_logit_lpmf(y | (x * beta)' + alpha); }

real categorical_logit_glm_lpmf(array[] int y, matrix x, vector alpha, matrix beta) {
  real total = 0;
  for (n in 1:paired__(size(y), rows(x))) total += categorical_logit_glm_lpmf(y[n] | x[n], alpha, beta);
  return total;
}

int ordered_logistic_glm_draw__(row_vector x, vector beta, vector c) { return ordered_logistic_rng(x * beta, c); }
int categorical_logit_glm_draw__(row_vector x, vector alpha, matrix beta) { return categorical_logit_rng((x * beta)' + alpha); }
