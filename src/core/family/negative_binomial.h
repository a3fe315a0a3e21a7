#ifndef HETPCA_CORE_FAMILY_NEGATIVE_BINOMIAL_H
#define HETPCA_CORE_FAMILY_NEGATIVE_BINOMIAL_H

#include "core/numeric/elementary.h"

// A count of mean mu has the variance mu (1 + alpha mu), where alpha is its column's dispersion.
namespace hetpca {

constexpr double kFirstDispersion = 0.1;

/// A cell's terms for improved_dispersion(), by the method of moments. With o = 1 + alpha mu, the
/// `slope` (x - mu) / o has the variance `fisher` = mu / o, less the share that the fit takes. That
/// is `fisher` times the `variance` of the prediction.
template <class Value, class Number>
HETPCA_INLINE void dispersion_terms(const Value& slope, const Value& fisher, const Value& inverse_o,
                                    const Value& variance, Number most_square, Value& score,
                                    Value& information) {
  constexpr Number kLeastLeft = 0.1;
  // A count of a few is no outlier, however little was expected.
  constexpr Number kAddedVariance = 0.25;
  Value left = 1 - fisher * variance;
  left = left > kLeastLeft ? left : Value{} + kLeastLeft;
  const Value most = most_square * (fisher + kAddedVariance * inverse_o * inverse_o);
  const Value squared = slope * slope;
  score = (squared < most ? squared : most) - fisher * left;
  information = fisher * fisher * left;
}

/// How many times its variance a squared residual counts for at most, among this many rows. One
/// wild count would otherwise raise its column's dispersion until it looked usual.
double most_dispersion_square(double rows);

/// A step towards each column's dispersion, under a prior that draws it towards the others'.
/// Columns with no information keep theirs.
Array improved_dispersion(const Array& dispersion, const Array& score, const Array& information);

/// log Gamma(x) for positive x, by Stirling's series at x + 6.
HETPCA_INLINE void take_log_gamma(Double4& x) {
  Double4 rising = x * (x + 1) * (x + 2) * (x + 3) * (x + 4) * (x + 5);
  take_log(rising);
  const Double4 y = x + 6;
  Double4 log = y;
  take_log(log);
  const Double4 inverse = 1 / y;
  const Double4 squared = inverse * inverse;
  x = (y - 0.5) * log - y + kLogTwoPi / 2 - rising +
      inverse * (1.0 / 12 - squared * (1.0 / 360 - squared * (1.0 / 1260)));
}

/// The expected log density of counts whose logarithmic mean is normal, to first order in its
/// variance, and 0 for gaps.
HETPCA_INLINE void expected_log_density(const Double4& counts, const Double4& mean,
                                        const Double4& half_variance, double alpha, Double4& out) {
  const Double4 x = counts > 0 ? counts : Double4{};
  Double4 growth = mean < 100 ? mean : Double4{} + 100;
  take_exp(growth);
  growth = 1 + alpha * growth;
  const Double4 bend = (growth - 1) / (growth * growth);
  take_log(growth);
  out = -(x + 1 / alpha) * (growth + bend * half_variance);
  if (total(x) > 0) {
    Double4 above = x + 1 / alpha;
    Double4 factorial = x + 1;
    Double4 own = Double4{} + 1 / alpha;
    Double4 log_alpha = Double4{} + alpha;
    take_log_gamma(above);
    take_log_gamma(factorial);
    take_log_gamma(own);
    take_log(log_alpha);
    out += x > 0 ? x * (mean + log_alpha) + above - own - factorial : Double4{};
  }
  out = counts >= 0 ? out : Double4{};
}

}  // namespace hetpca

#endif
