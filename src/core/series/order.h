#ifndef HETPCA_CORE_SERIES_ORDER_H
#define HETPCA_CORE_SERIES_ORDER_H

#include <cmath>

#include "core/data/dependence.h"
#include "core/numeric/dense.h"

namespace hetpca {

/// The rows in the order of their series, and of time within each. The tables of this folder have
/// their rows in that order, and NaN in any gaps.
class Order {
 public:
  explicit Order(const Timeline& timeline);

  Index size() const { return steps_.size(); }
  /// The time since the row before, in units of the median step. Infinite where a series starts.
  double step(Index t) const { return steps_[t]; }
  bool is_even() const { return (steps_ == 1 || steps_ == kInfinity).all(); }
  const std::vector<Range>& series() const { return series_; }

  /// The order of some of these rows, given by increasing place.
  Order among(const Rows& places) const;

  /// From the data's order to this one, and back.
  Matrix sorted(const MatrixRef& x) const;
  Matrix unsorted(const MatrixRef& x) const;

  /// Calls visit(t, before, step) for each value of a column: `before` is the place of the last
  /// value, or t for the very first, and `step` the time since then.
  template <class Visit>
  void for_each_value(const double* column, const Visit& visit) const {
    double step = 0;
    for (Index t = 0, before = -1; t < size(); ++t) {
      step += steps_[t];
      if (std::isnan(column[t])) continue;
      visit(t, before < 0 ? t : before, step);
      before = t;
      step = 0;
    }
  }

 private:
  Timeline timeline_;
  Rows rows_;
  Array steps_;
  std::vector<Range> series_;
};

/// A first-order autoregression about 0: values s steps apart have the correlation phi^s.
struct Autoregression {
  double phi = 0, variance = 1;

  double correlation(double step) const { return step == 1 ? phi : std::pow(phi, step); }
  /// The variance of a value, given that of an earlier one with which it has this `correlation`.
  double innovation(double correlation) const { return variance * (1 - square(correlation)); }
};

/// The one autoregression whose variance, and whose mean squared change between neighbouring
/// values, are those of all these columns.
Autoregression fit_autoregression(const MatrixRef& x, const Order& order);

/// A table's leading principal components, whose gaps are filled in a few rounds.
struct LeadingPart {
  Matrix scores;
  /// With the gaps as they were.
  Matrix residual;
};

/// It takes as many components, up to `most`, as leave most of the table's dimensions.
LeadingPart leading_part_of(const Matrix& x, Index most);

}  // namespace hetpca

#endif
