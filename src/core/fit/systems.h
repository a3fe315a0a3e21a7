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

/// Turns eight lines' posteriors into their records, or their sums into their systems. The records
/// may be wider than that needs.
class RecordPacker {
 public:
  /// `shared_gram` is the gram of complete data, whose records have no marks, or else null.
  explicit RecordPacker(Index size, const Matrix* shared_gram = nullptr);

  /// Writes w E[h h'] to be counted, w E[h] to be scaled by x, and w for any squares. The
  /// covariance covers the first `uncertain` entries.
  void write(ConstPacks mean, ConstPacks covariance, Index uncertain, const double* weights,
             const Records& table);
  /// The entries of `own` from `unknowns` on are known. Null `squares` are among the sums.
  Systems read(const Records& sums, ConstPacks own, Index unknowns, const double* squares);

 private:
  Systems systems() { return {gram_.packs(), right_.packs(), squares_.packs()}; }

  Index size_, marks_;
  PackStore gram_, right_, squares_;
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
  /// The sums, if an earlier pass has made them: one column per line, with the marks on top.
  Matrix* sums = nullptr;
};

/// Gets the systems of lines `first` to `first + 7`, for each of the regressions.
using UseSystems = std::function<void(Index first, const std::vector<Systems>& systems)>;

/// One pass for regressions of one side and size. Those that lack their squares must have the
/// weights of the first, which then lacks them too. `make_use` gives a function for each strip, so
/// that it can own scratch space.
void for_systems(Cells& cells, const std::vector<const Regression*>& regressions,
                 const Matrix* shared_gram, const std::function<UseSystems()>& make_use);

}  // namespace hetpca

#endif
