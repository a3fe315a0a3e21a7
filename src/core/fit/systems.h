#ifndef HETPCA_CORE_FIT_SYSTEMS_H
#define HETPCA_CORE_FIT_SYSTEMS_H

#include "core/data/cells.h"
#include "core/fit/posterior.h"

namespace hetpca {

/// Above this rank a strip of solves takes long enough to need checks for an interrupt.
constexpr Index kSlowRank = 32;

/// Eight lines' normal equations: sums over their cells, each of weight w, with h the crossing
/// line's vector and r the cell less what the known part of the line's own vector gives.
struct Systems {
  /// The triangle of sum w E[h h']; unset for complete data, where all lines share it.
  Packs gram;
  /// sum w r E[h]
  Packs right;
  /// sum w E[r^2], in its first pack.
  Packs squares;
};

/// One side's regressions on the other.
struct Regression {
  Side side;
  const Posterior& across;
  /// One per crossing line.
  Array weight;
  /// Each line's own vector, of which the entries from `unknowns` on are known.
  const Matrix& own;
  Index unknowns;
  /// Each line's sum w x^2, which saves a pass; or empty.
  const Array& known_squares;
};

/// Gets the systems of lines `first` to `first + 7`.
using UseSystems = std::function<void(Index first, const Systems& systems)>;

/// `make_use` gives a function for each strip, so that it can own scratch space. `shared_gram` is
/// the gram of complete data, and null to have it summed line by line.
void for_systems(Cells& cells, const Regression& regression, const Matrix* shared_gram,
                 const std::function<UseSystems()>& make_use);

}  // namespace hetpca

#endif
