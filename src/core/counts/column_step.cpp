#include "core/counts/column_step.h"

#include "core/family/negative_binomial.h"
#include "core/numeric/packed_solve.h"

namespace hetpca {
namespace {

/// The prior precision of a standardised covariate's effect. A batch in which a column is always 0
/// would otherwise have an endless one.
constexpr double kEffectPrecision = 0.1;
/// The curvature is found again when the predictions have moved this far, in the root mean square.
constexpr double kStaleDistance = 0.1;
/// No step moves a prediction of one of the farthest rows by more than this.
constexpr double kLongestMove = 3;
/// A measured column keeps this share of its variance as noise, or it would fix the scores alone.
constexpr double kLeastMeasuredNoise = 0.01;

// The prior leaves some of a strong column's signal in its residuals. Taken for dispersion, that
// would shrink the column further, until a component of few rows was gone. This is the part of the
// dispersion's score that lies along the scores, less what noise would put there. With c a column's
// information, m the share of the scores that is known and V a loading's variance, the squared
// gradient has the mean c m (1 - c m V).
Array signal_in_residuals(const Matrix& sums, const RowCurvature& rows, Index size) {
  const Index k = rows.loadings.cols();
  const Array information = sums.col(size + k).array().max(1e-10);
  const Array total = sums.col(size + k + 1).array().max(1e-10);
  Array excess = Array::Zero(sums.rows());
  for (Index c = 0; c < k; ++c) {
    const Array known = 1 - sums.col(size + c).array() / total;
    const Array variance = rows.second.col(c).array() - rows.loadings.col(c).array().square();
    // A column's own noise is in the scores too, and is no signal.
    const Array gradient =
        sums.col(c).array() - sums.col(size + c).array() * rows.loadings.col(c).array();
    excess +=
        gradient.square() / information - known * (1 - known * information * variance).max(0.0);
  }
  return excess * sums.col(size + k + 3).array() / total;
}

/// One column for each row that has the least or the greatest of any score or covariate.
Matrix farthest_rows(const Matrix& design, const Matrix& scores) {
  Matrix vectors(design.rows(), scores.cols() + design.cols());
  vectors.leftCols(scores.cols()) = scores;
  vectors.rightCols(design.cols()) = design;
  Matrix out(vectors.cols(), 2 * vectors.cols());
  for (Index c = 0; c < out.cols(); ++c) {
    Index row = 0;
    c % 2 == 0 ? vectors.col(c / 2).minCoeff(&row) : vectors.col(c / 2).maxCoeff(&row);
    out.col(c) = vectors.row(row);
  }
  return out;
}

}  // namespace

bool ColumnStep::is_stale(const CountState& state) const {
  return factored_.size() == 0 || age_ >= from_basis_.rows() ||
         (state.columns - columns_then_).rowwise().squaredNorm().mean() > square(kStaleDistance);
}

void ColumnStep::factor_curvature(const Matrix& sums, const Matrix& prior, Index rank) {
  const Index size = rank + table_.design.cols();
  const Index d = sums.cols();
  Vector fixed = Vector::Zero(triangle(size));
  for (Index a = 0; a < rank; ++a) fixed.segment(triangle(a), a + 1) = prior.row(a).head(a + 1);
  for (Index a = rank + 1; a < size; ++a) fixed[triangle(a, a)] = kEffectPrecision;
  factored_.resize(kPackSize * triangle(size), divide_up(d, kPackSize));
  table_.cells.team().for_ranges(d, kStrip, [&](Range columns, int /*worker*/) {
    for (Index first = columns.first; first < columns.end(); first += kPackSize) {
      Eigen::Map<Matrix> packs(&factored_(0, first / kPackSize), kPackSize, triangle(size));
      for (Index lane = 0; lane < kPackSize; ++lane) {
        const auto own = sums.col(std::min(first + lane, d - 1));
        packs.row(lane) = own.tail(triangle(size)) + fixed;
        for (Index a = 0; a < rank; ++a) packs(lane, triangle(a, a)) += own[size + a];
        // Single precision blurs the triangle.
        for (Index a = 0; a < size; ++a) packs(lane, triangle(a, a)) *= 1 + 1e-5;
      }
      vectorised([&] { factor(Packs(packs.data()), size, 1e-10); });
    }
  });
}

Matrix ColumnStep::solved(const Matrix& gradient) const {
  const Index d = gradient.rows();
  Matrix out = Matrix::Zero(padded(d), gradient.cols());
  out.topRows(d) = product(gradient, from_basis_.transpose());
  auto* triangles = const_cast<double*>(factored_.data());
  table_.cells.team().for_ranges(d, kStrip, [&](Range columns, int /*worker*/) {
    vectorised([&] {
      for (Index first = columns.first; first < columns.end(); first += kPackSize) {
        solve(Packs(triangles + first / kPackSize * factored_.rows()), out.cols(),
              eight_rows(out, first));
      }
    });
  });
  return product(out.topRows(d), from_basis_);
}

void ColumnStep::take(const Matrix& sums, const RowCurvature& rows, const Matrix& prior,
                      CountState& state) {
  const Index k = state.rank();
  const Index size = state.columns.cols();
  const Matrix own = sums.topRows(size + k + 4).transpose();
  const Array total = own.col(size + k + 1).array().max(1e-10);
  // The sweep's scores are in the rows' basis.
  Matrix from_basis = Matrix::Identity(size, size);
  from_basis.topLeftCorner(k, k) = rows.basis.transpose();
  if (sums.rows() > own.cols()) {
    factor_curvature(sums, cross_product(rows.basis, product(prior, rows.basis)), k);
    from_basis_ = from_basis;
    total_then_ = total;
    age_ = 0;
    columns_then_ = state.columns;
  }
  const Array shrunk_signal = signal_in_residuals(own, rows, size);
  Matrix gradient = own.leftCols(size);
  gradient.leftCols(k) -= own.middleCols(size, k).cwiseProduct(rows.loadings);
  gradient = product(gradient, from_basis);
  gradient.leftCols(k) -= product(state.loadings(), prior);
  gradient.rightCols(size - k - 1) -= kEffectPrecision * state.columns.rightCols(size - k - 1);

  Matrix move = solved(gradient);
  move.array().colwise() *= (total_then_ / total).min(1.0);
  const Array weighted = move.cwiseProduct(gradient).rowwise().sum().array() / (total + 1);
  const Array farthest =
      product(move, farthest_rows(table_.design, state.scores)).cwiseAbs().rowwise().maxCoeff();
  const Array length = move.rowwise().squaredNorm().array().max(weighted).sqrt();
  move.array().colwise() /= length.max(farthest / kLongestMove).max(1.0);
  state.columns += move;
  ++age_;

  // More information lowers v, and so the weights. A whole step could swing.
  Array& information = state.information[kColumns];
  const Array found = k > 0 ? Array(own.col(size + k).array().max(1e-10)) : total;
  information = found / (found / information).sqrt().sqrt();
  state.total[kColumns] = total;
  const Array score = own.col(size + k + 2).array() - shrunk_signal;
  const Array evidence = own.col(size + k + 3);
  const Array& before = state.dispersion;
  // Fisher scoring for the measurements' noise, which has no trend to be drawn to.
  const Array noise = (before + score / evidence.max(1e-100))
                          .max(before / 2)
                          .min(2 * before)
                          .max(kLeastMeasuredNoise);
  state.dispersion = (table_.is_count > 0)
                         .select(improved_dispersion(
                                     before, score / table_.design_effect(),
                                     table_.is_count * evidence / table_.design_effect(),
                                     state.columns.col(k), static_cast<double>(table_.size(kRows))),
                                 noise);
}

}  // namespace hetpca
