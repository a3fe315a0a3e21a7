#ifndef HETPCA_CORE_FAMILY_NEGATIVE_BINOMIAL_H
#define HETPCA_CORE_FAMILY_NEGATIVE_BINOMIAL_H

#include <cmath>

#include "core/numeric/elementary.h"

// A count of mean mu has the variance mu (1 + alpha mu), where alpha is its column's dispersion.
namespace hetpca {

constexpr double kFirstDispersion = 0.1;

/// A cell's terms for improved_dispersion(), by the method of moments. With o = 1 + alpha mu, the
/// `slope` (x - mu) / o has the variance `fisher` = mu / o, less the share that the fit takes. That
/// is `fisher` times the `variance` of the prediction.
template <class Value, class Number>
HETPCA_INLINE void dispersion_terms(const Value& slope, const Value& fisher, const Value& inverse_o,
                                    const Value& variance, Number squared_residual_cap,
                                    Value& score, Value& information) {
  constexpr Number kLeastLeft = 0.1;
  // A count of a few is no outlier, however little was expected.
  constexpr Number kAddedVariance = 0.25;
  Value left = 1 - fisher * variance;
  left = left > kLeastLeft ? left : Value{} + kLeastLeft;
  const Value most = squared_residual_cap * (fisher + kAddedVariance * inverse_o * inverse_o);
  const Value squared = slope * slope;
  score = (squared < most ? squared : most) - fisher * left;
  information = fisher * fisher * left;
}

/// How many times its variance a squared residual counts for at most, among this many rows. One
/// wild count would otherwise raise its column's dispersion until it looked usual.
double most_dispersion_square(double rows);

/// A step towards each column's dispersion, under a prior that draws it towards those of columns of
/// its `level`, the logarithm of its mean. Columns with no information keep theirs.
Array improved_dispersion(const Array& dispersion, const Array& score, const Array& information,
                          const Array& level, double rows);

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

/// The log density of counts with one dispersion.
class CountDensity {
 public:
  HETPCA_INLINE explicit CountDensity(double dispersion)
      : alpha_(dispersion), log_alpha_(std::log(dispersion)) {
    Double4 own = Double4{} + 1 / alpha_;
    take_log_gamma(own);
    log_gamma_ = own[0];
  }

  /// Its expectation under a normal logarithmic mean, to first order in the variance. 0 for gaps.
  HETPCA_INLINE void expected(const Double4& counts, const Double4& mean,
                              const Double4& half_variance, Double4& out) const {
    const Double4 x = counts > 0 ? counts : Double4{};
    Double4 growth = mean < 100 ? mean : Double4{} + 100;
    take_exp(growth);
    growth = 1 + alpha_ * growth;
    const Double4 bend = (growth - 1) / (growth * growth);
    take_log(growth);
    out = x * mean - (x + 1 / alpha_) * (growth + bend * half_variance);
    // These terms cancel for counts of 0 and 1.
    const Double4 beyond = x * (x - 1);
    if (total(beyond * beyond) > 0) {
      Double4 above = x + 1 / alpha_;
      Double4 factorial = x + 1;
      take_log_gamma(above);
      take_log_gamma(factorial);
      out += x * log_alpha_ + above - log_gamma_ - factorial;
    }
    out = counts >= 0 ? out : Double4{};
  }

 private:
  double alpha_, log_alpha_, log_gamma_ = 0;
};

}  // namespace hetpca

#endif
