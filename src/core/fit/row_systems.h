#ifndef HETPCA_CORE_FIT_ROW_SYSTEMS_H
#define HETPCA_CORE_FIT_ROW_SYSTEMS_H

#include "core/data/cells.h"
#include "core/fit/model.h"

namespace hetpca {

/// Eight rows' sums over their observed columns, with weights w and r = x - mu.
struct RowSystems {
  /// The triangle of sum w f f'.
  Packs gram;
  /// sum w f r
  Packs right;
  /// sum w r^2, in its first pack.
  Packs squares;
};

/// Calls `use` with the systems of rows `first` to `first + 7`. `make_use` gives one for each
/// strip, so that it can own scratch space.
using UseSystems = std::function<void(Index first, const RowSystems& systems)>;

/// `known_squares`, if not empty, holds each row's sum w x^2 and saves a pass.
void for_row_systems(Cells& cells, const Matrix& factors, const Array& weight,
                     const Array& known_squares, const std::function<UseSystems()>& make_use);

/// Scratch space for the E step of eight rows.
class RowSolver {
 public:
  explicit RowSolver(Index rank) : rank_(rank), factored_(triangle(rank)) {}
  /// Fills rows `first` to `first + 7` of `out`, for the variances v that start at `variance`.
  void solve(const RowSystems& systems, const double* variance, Index first, Posterior& out);

 private:
  Index rank_;
  PackStore factored_;
};

/// The E step.
void expect(Cells& cells, const Model& model, const Array& known_squares, Posterior& out);

/// Of the observed cells, in the units of `cells`.
double log_likelihood(const Cells& cells, const Model& model, const Posterior& posterior);

/// The symmetric matrix whose triangle is `packed`.
Matrix unpack_triangle(const Vector& packed, Index size);

}  // namespace hetpca

#endif
