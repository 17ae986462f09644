// A draw from between two bounds, by inverting the distribution function. tails(x, ·) is [log P(X ≤ x), log P(X > x)].

// Whether x is at or above the quantile at which one of the tails has a level.
int reaches__(derivative__ tails, real x, int side, real level) {
  real tail = tails(x, zeros_vector(1))[side];
  return side == 1 ? tail >= level : tail <= level;
}

// The quantile stays in (lo, hi]. It is sought on the smaller tail, which is the more accurate.
real truncated_draw__(derivative__ tails, real lb, real ub, int discrete) {
  real lo = lb - discrete;
  real hi = ub;
  vector[2] below = tails(lo, zeros_vector(1));
  vector[2] above = tails(hi, zeros_vector(1));
  int side = below[1] < -log2() ? 1 : 2;
  if (!(abs(below[side] - above[side]) > 0)) reject("the distribution has no mass between ", lb, " and ", ub);
  real level = log_mix(uniform_rng(0, 1), below[side], above[side]);
  real stride = 1;
  for (i in 1:1200) {
    real x = is_inf(lo) ? hi - stride : is_inf(hi) ? lo + stride : 0.5 * (lo + hi);
    if (discrete) x = floor(x);
    if (!(lo < x && x < hi) && !is_inf(hi - lo)) break;
    if (reaches__(tails, x, side, level)) {
      hi = x;
    } else {
      lo = x;
    }
    stride *= 2;
  }
  return hi;
}
