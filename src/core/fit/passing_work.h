#ifndef HETPCA_CORE_FIT_PASSING_WORK_H
#define HETPCA_CORE_FIT_PASSING_WORK_H

#include <cmath>

#include "core/fit/step.h"

// The RowWork of passing_rows.h, which runs where the cells are.
namespace hetpca {

/// The rows share a variance, or each is given the next beside its own, or finds that itself. With
/// `residuals` no columns' sums are made.
enum class PassingRule { shared, given, own, residuals };

/// The scores' precision comes after these.
enum PassingSetting {
  kRule,
  kDesignSize,
  kRowVariance,
  kPriorSquares,
  kWatchEvery,
  kFirstPrecision
};

/// Where the parts of the work lie. A column has its mean, its covariance and its weight. A row has
/// its design and its weight, and unless that is shared, its variance. Then comes the next one if
/// it is given, or the cells and the floor of its own.
struct PassingFields {
  explicit PassingFields(const RowWork& work)
      : rule(static_cast<PassingRule>(static_cast<int>(work.settings[kRule]))),
        rank(std::lround(std::sqrt(work.settings.size() - kFirstPrecision))),
        size(rank + static_cast<Index>(work.settings[kDesignSize])),
        every(static_cast<Index>(work.settings[kWatchEvery])) {}

  Index marks() const { return round_up(triangle(size), 4); }
  Index squares() const { return rule == PassingRule::shared ? 0 : 4; }
  Index height() const { return marks() + round_up(size, 4) + squares(); }
  /// The rows' weighted sums of g g', of their covariances and of their penalties. They travel as
  /// further columns of the columns' sums.
  Index totals() const { return triangle(size) + triangle(rank) + 1; }

  /// The rows' results follow each other in one line. Each has its new variance, or its residual
  /// and what it absorbed. A watched row then has its vector.
  Index results() const {
    return rule == PassingRule::own ? 1 : rule == PassingRule::residuals ? 2 : 0;
  }
  Index results_before(Index row) const { return row * results() + divide_up(row, every) * size; }

  PassingRule rule;
  Index rank, size, every;
};

RowWork::Sums step_passing_rows(const RowWork& work, Cells& rows);

}  // namespace hetpca

#endif
