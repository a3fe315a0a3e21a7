#ifndef HETPCA_CORE_SIMULATE_BAND_H
#define HETPCA_CORE_SIMULATE_BAND_H

#include <vector>

#include "core/types.h"

namespace hetpca {

/// The positive semi-definite band matrix T that block Lanczos builds, and its top eigenpairs in
/// O(size width^2) each: counts of pivots isolate a value, and Rayleigh quotients refine it.
class Band {
 public:
  /// Empties it. `width` entries lie on each side of the diagonal.
  void reset(Index width);
  /// A new last row of zeros, whose entry b lies b places left of the diagonal.
  double* append();
  /// The `wanted` largest pairs of the first `size` rows. Each call starts from the one before.
  void solve(Index size, Index wanted);

  /// 0 past the rank, where the vector is zero too.
  double value(Index place) const { return pairs_[place].value; }
  double entry(Index place, Index row) const { return pairs_[place].vector[row]; }
  /// The residual norm of a pair in all the rows.
  double residual(Index place) const;

 private:
  /// A shift, and the number of eigenvalues above it.
  struct Cut {
    double shift;
    Index above;
  };
  struct Pair {
    double value = 0;
    std::vector<double> vector;
    Cut low{}, high{};
  };

  double at(Index row, Index left) const { return entries_[row * (width_ + 1) + left]; }
  void cut(double shift);
  void refine(Pair& pair);

  Index width_ = 0, rows_ = 0, size_ = 0;
  std::vector<double> entries_, factor_, image_;
  std::vector<Pair> pairs_;
};

}  // namespace hetpca

#endif
