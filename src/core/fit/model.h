#ifndef HETPCA_CORE_FIT_MODEL_H
#define HETPCA_CORE_FIT_MODEL_H

#include <vector>

#include "core/numeric/pack.h"

// x_ij = mu_j + f_j' z_i + noise of variance v_i psi_j, in the units of Cells. Everything with one
// entry per line is padded to whole packs.
namespace hetpca {

constexpr double kLogTwoPi = 1.8378770664093453;

constexpr Index padded(Index lines) { return round_up(lines, kPackSize); }

/// Above this rank a strip of solves takes long enough to need checks for an interrupt.
constexpr Index kSlowRank = 32;

enum class RowNoise { equal, group, row };

/// Which variances are free.
struct NoiseSetting {
  RowNoise rows = RowNoise::equal;
  bool columns = false;
  /// Each row's group, from 0; empty without groups.
  std::vector<int> group;
};

struct Model {
  /// d x (k + 1): F, then mu.
  Matrix factors;
  Array row_variance, column_variance;

  Index rank() const { return factors.cols() - 1; }
};

/// The posterior of each row's scores, and what the variances need from it.
struct Posterior {
  Posterior(Index rows, Index rank)
      : mean(padded(rows), rank),
        covariance(padded(rows), triangle(rank)),
        residual(padded(rows)),
        absorbed(padded(rows)),
        deviance(padded(rows)) {}

  Matrix mean, covariance;
  /// sum_j (x - mu - f' E z)^2 / psi
  Array residual;
  /// k - trace(covariance): the degrees of freedom that the scores take from the row.
  Array absorbed;
  /// log det(I + F' F / v) + the row's quadratic form.
  Array deviance;
};

}  // namespace hetpca

#endif
