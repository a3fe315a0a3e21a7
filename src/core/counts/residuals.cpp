#include "core/counts/residuals.h"

#include "core/counts/singles.h"

namespace hetpca {
namespace {

/// No line is taken to have lost more to the fit than all but this share of its variance.
constexpr double kLeastKeptShare = 0.05;

Matrix orthonormal_basis(Matrix vectors, const Array& weight) {
  vectors.array().colwise() *= weight.sqrt();
  vectors.conservativeResize(Eigen::NoChange, std::min(vectors.cols(), vectors.rows() - 1));
  orthonormalise(vectors, 0, vectors.cols());
  return vectors;
}

/// The share of its `variance` that each line keeps when the `basis` is projected out: the diagonal
/// of P V P over that of V.
Array kept_shares(const Matrix& basis, const Array& variance) {
  const Matrix along = cross_product(basis, variance.matrix().asDiagonal() * basis);
  const Array returned = product(basis, along).cwiseProduct(basis).rowwise().sum();
  return (1 - 2 * basis.rowwise().squaredNorm().array() + returned / variance).max(kLeastKeptShare);
}

}  // namespace

// A cell's weight is close to its row's total times its column's.
CountResiduals::CountResiduals(const CountTable& table, const CountState& state)
    : table_(table),
      sweep_(make_sweep(table, state, RowCurvature(table, state), Sweep::Purpose::residuals)) {
  const RecordFields at = sweep_.fields;
  const Index first = table.fits_depth() ? 0 : 1;
  fitted_ = {orthonormal_basis(sweep_.records[kRows].middleCols(1, at.mean() - 1),
                               state.total[kRows] * table.weight),
             orthonormal_basis(sweep_.records[kColumns].middleCols(first, at.rank + 1 - first),
                               state.total[kColumns])};
}

// With Q and R the two bases, the Gram matrix is (I - R R') (E'E - E'Q Q'E) (I - R R').
CountResiduals::Spectrum CountResiduals::spectrum(Index count, const LanczosLimits& limits,
                                                  Team& team,
                                                  std::optional<std::uint64_t> key) const {
  const Index d = table_.size(kColumns);
  Sweep sweep = sweep_;
  if (key) sweep.flip_key = (*key >> 12U) + 1;
  const Matrix& span = fitted_[kColumns];
  // A copy is to lose the fit's dimensions once, so its lines first get back what they lost.
  const Vector stretch = key ? Array(kept_shares(span, Array::Ones(d)).rsqrt()) : Array::Ones(d);
  if (key) {
    sweep.records[kRows].col(sweep.fields.weight()).array() /=
        kept_shares(fitted_[kRows], table_.weight);
  }
  const auto run = [&] { return Matrix(table_.run(sweep, team)[kColumns] * stretch.asDiagonal()); };
  set_extra(sweep, kRows, fitted_[kRows]);
  const Matrix sums = run();
  const Matrix along = sums.topRows(fitted_[kRows].cols());
  set_extra(sweep, kRows, Matrix(table_.size(kRows), 0));
  const auto gram_times = [&](const MatrixRef& vectors) -> Matrix {
    set_extra(sweep, kColumns, stretch.asDiagonal() * vectors);
    return run().topRows(vectors.cols()).transpose() -
           cross_product(along, product(along, vectors));
  };
  const auto outside = [&](const MatrixRef& vectors) -> Matrix {
    return vectors - product(span, cross_product(span, vectors));
  };
  Spectrum out{{Vector(0), Matrix(d, 0)},
               sums.row(sums.rows() - 1).dot(stretch) - along.squaredNorm()};
  if (span.cols() > 0) out.energy -= span.cwiseProduct(gram_times(span)).sum();
  out.energy = std::max(out.energy, 1e-100);
  if (count == 0) return out;
  const Index block = std::min(d, count < kWidest / 2 ? kWidest / 2 : round_up(count + 1, kWidest));
  out.pairs = leading_eigenpairs(
      [&](const MatrixRef& vectors) { return outside(gram_times(outside(vectors))); },
      Matrix::Zero(d, block), count, limits);
  return out;
}

}  // namespace hetpca
