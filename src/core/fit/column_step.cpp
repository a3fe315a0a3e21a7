#include "core/fit/column_step.h"

#include "core/fit/row_systems.h"

namespace hetpca {
namespace {

/// Eight rows' records: E[g g'] / v to be counted and E[g] / v to be scaled by x, for g = (z, 1).
HETPCA_INLINE void write_rows(ConstPacks mean, ConstPacks covariance, Index k,
                              const double* variance, Packs marks, Packs values,
                              const Records& table) {
  const Pack weight = inverse(load(variance));
  for (Index i = 0; i < k; ++i) {
    const Pack weighted = weight * mean[i];
    values.set(i, weighted);
    marks.set(triangle(k, i), weighted);
    for (Index j = 0; j <= i; ++j) {
      marks.set(triangle(i, j), weighted * mean[j] + weight * covariance[triangle(i, j)]);
    }
  }
  values.set(k, weight);
  marks.set(triangle(k, k), weight);
  to_records(marks, table.width[kMarks], table.part[kMarks]);
  to_records(values, table.width[kValues], table.part[kValues]);
  if (table.width[kSquares] == 0) return;
  for (Index lane = 0; lane < kPackSize; ++lane) *table.at(kSquares, lane) = values.data(k)[lane];
}

/// The lower triangle that takes (f, mu) to (L' f, mu + f' m), for scores of mean m and covariance
/// L L'. Its last column is m.
Matrix make_fold(const Matrix& mean, const Matrix& covariance, Index n, bool fit_mean) {
  const Index k = mean.cols();
  Vector centre = Vector::Zero(k);
  if (fit_mean) centre = mean.topRows(n).colwise().mean();
  const Matrix spread = (cross_product(mean.topRows(n), mean.topRows(n)) +
                         unpack_triangle(covariance.topRows(n).colwise().sum(), k)) /
                            static_cast<double>(n) -
                        product(centre, centre.transpose());
  Matrix fold(k, k + 1);
  fold.leftCols(k) = cholesky(spread);
  fold.col(k) = centre;
  return fold;
}

struct ColumnScratch {
  Packs gram, right, solution;
};

HETPCA_INLINE void solve_columns(const Records& sums, Index k, Index unknowns, const Matrix& fold,
                                 ColumnScratch scratch, Packs factors, double* residual) {
  const Packs solution = scratch.solution;
  to_packs(sums.part[kMarks], sums.width[kMarks], scratch.gram);
  to_packs(sums.part[kValues], sums.width[kValues], scratch.right);
  for (Index i = 0; i < unknowns; ++i) solution.set(i, scratch.right[i]);
  factor(scratch.gram, unknowns, 1e-100);
  solve(scratch.gram, unknowns, solution);

  Pack mean = solution[k];
  for (Index j = 0; j < k; ++j) {
    Pack loading = fold(j, j) * solution[j];
    for (Index i = j + 1; i < k; ++i) loading = loading + fold(i, j) * solution[i];
    factors.set(j, loading);
    mean = mean + fold(j, k) * solution[j];
  }
  factors.set(k, mean);

  if (residual == nullptr) return;
  to_packs(sums.part[kSquares], sums.width[kSquares], scratch.gram);
  Pack left = scratch.gram[0];
  for (Index i = 0; i < unknowns; ++i) left = left - scratch.right[i] * solution[i];
  store(larger(left, pack_of(0)), residual);
}

}  // namespace

Array maximise_columns(Cells& cells, const Matrix& mean, const Matrix& covariance, bool fit_mean,
                       bool want_residuals, Model& model) {
  const Index k = model.rank();
  const Matrix fold = make_fold(mean, covariance, cells.size(kRows), fit_mean);
  Array residual(want_residuals ? model.factors.rows() : 0);
  cells.sum(
      kColumns, {triangle(k + 1), k + 1, want_residuals ? 1 : 0},
      [&](Range lines, const Records& table) {
        PackStore marks(triangle(k + 1));
        PackStore values(k + 1);
        for (Index i = lines.first; i < lines.end(); i += kPackSize) {
          vectorised([&] {
            write_rows(eight_rows(mean, i), eight_rows(covariance, i), k, &model.row_variance[i],
                       marks.packs(), values.packs(), table.from(i - lines.first));
          });
        }
      },
      [&](Range lines, const Records& sums) {
        PackStore gram(triangle(k + 1));
        PackStore right(k + 1);
        PackStore solution(k + 1);
        for (Index j = lines.first; j < lines.end(); j += kPackSize) {
          if (k > kSlowRank) cells.team().monitor().check();
          double* left = want_residuals ? &residual[j] : nullptr;
          vectorised([&] {
            solve_columns(sums.from(j - lines.first), k, fit_mean ? k + 1 : k, fold,
                          {gram.packs(), right.packs(), solution.packs()},
                          eight_rows(model.factors, j), left);
          });
        }
      });
  return residual;
}

}  // namespace hetpca
