#ifndef HETPCA_CORE_FIT_EXTRAPOLATION_H
#define HETPCA_CORE_FIT_EXTRAPOLATION_H

#include "core/fit/em.h"
#include "core/numeric/anderson.h"

namespace hetpca {

/// Speeds the iteration up by moving its state to where the last cycles point. That state is the
/// shorter side's means, the variances' logarithms and the cell models' parameters, each scaled by
/// about what it matters to the objective.
class Extrapolation {
 public:
  explicit Extrapolation(Em& em);

  /// After a cycle: discounts any turn of the components among themselves, which changes no fit.
  void follow_turn();
  /// After a cycle. Returns whether the state was moved.
  bool advance();
  /// Takes the last move back, and forgets the cycles before it.
  void undo();
  /// After a cycle: its squared change of the state.
  double step_length() const { return (pack() - point()).square().sum(); }
  const Array& point() const { return anderson_.point(); }
  void forget() { anderson_.forget(); }

 private:
  std::vector<Array> parts() const;
  Array scale() const;
  Array pack() const;
  void unpack();

  Em& em_;
  Side side_;
  Matrix turn_;
  Array scale_;
  Anderson anderson_;
  Posterior kept_;
  std::array<Array, 2> kept_variance_;
  std::array<Moments, 2> kept_moment_;
};

}  // namespace hetpca

#endif
