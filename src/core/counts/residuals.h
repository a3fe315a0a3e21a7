#ifndef HETPCA_CORE_COUNTS_RESIDUALS_H
#define HETPCA_CORE_COUNTS_RESIDUALS_H

#include <optional>

#include "core/counts/table.h"
#include "core/numeric/lanczos.h"

namespace hetpca {

/// A fit's tempered Pearson residuals, less their parts along its scores and its loadings. Those
/// hold what the priors kept from the fit, and a copy with flipped signs must lose them too.
class CountResiduals {
 public:
  struct Spectrum {
    /// Of the columns' Gram matrix.
    Eigenpairs pairs;
    /// The sum of all its eigenvalues.
    double energy;
  };

  /// `table` must outlive this.
  CountResiduals(const CountTable& table, const CountState& state);

  /// Of the residuals themselves, or with a key, of a copy whose signs are flipped at random.
  Spectrum spectrum(Index count, const LanczosLimits& limits, Team& team,
                    std::optional<std::uint64_t> key = {}) const;

 private:
  const CountTable& table_;
  Sweep sweep_;
  /// By side, orthonormal.
  std::array<Matrix, 2> fitted_;
};

}  // namespace hetpca

#endif
