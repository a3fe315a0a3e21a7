#ifndef HETPCA_CORE_FIT_PREDICTOR_H
#define HETPCA_CORE_FIT_PREDICTOR_H

#include <memory>

#include "core/data/cells.h"
#include "core/fit/posterior.h"
#include "core/observe/observer.h"

namespace hetpca {

/// A number for each cell: its row's vector times its column's. Copies share their tables.
class Predictor {
 public:
  /// `rows` is padded to whole packs.
  Predictor(Matrix rows, Matrix columns);

  /// Writes run.padded() numbers.
  void at(const Run& run, double* out) const;

 private:
  std::shared_ptr<const std::array<Matrix, 2>> tables_;
};

/// E[(g'h)^2]. Less the square of the mean, it is the variance of a cell's prediction.
Predictor second_moments(const Posterior& rows, const Posterior& columns);

/// A cell's mean, the variance of that, and its noise. `variance` must outlive the result.
Predict predictions(const Posterior& rows, const Posterior& columns,
                    const std::array<Array, 2>& variance);

/// The cells less their predictions.
Cells residual_view(const Cells& cells, const Predictor& mean);

}  // namespace hetpca

#endif
