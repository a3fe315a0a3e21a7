#include "core/fit/predictor.h"

#include <utility>

#include "core/numeric/pack.h"

namespace hetpca {
namespace {

/// Each line's triangle of E[h h'], with the entries off the diagonal times `off_diagonal`.
Matrix moment_table(const Posterior& side, double off_diagonal) {
  Matrix scratch;
  const MatrixRef spread = side.covariance.triangles({0, side.mean.rows()}, scratch);
  const Vector factor = pair_products(Matrix::Ones(1, side.mean.cols()), off_diagonal).row(0);
  Matrix table = pair_products(side.mean, off_diagonal);
  table.leftCols(spread.cols()) += spread * factor.head(spread.cols()).asDiagonal();
  return table;
}

}  // namespace

Predict predictions(const Posterior& rows, const Posterior& columns,
                    const std::array<Array, 2>& variance) {
  return [mean = LowRank(rows.mean, columns.mean),
          second = LowRank(moment_table(rows, 1), moment_table(columns, 2)),
          variance](WorkingRun& cells) {
    const Run& run = cells.run;
    mean.at(run, cells.mean);
    second.at(run, cells.mean_variance);
    const double* row_variance = run.gather(variance[kRows].data(), cells.noise);
    vectorised([&] {
      for (Index i = 0; i < run.padded(); i += kPackSize) {
        const Pack m = load(cells.mean + i);
        store(larger(load(cells.mean_variance + i) - m * m, pack_of(0)), cells.mean_variance + i);
        store(variance[kColumns][run.column] * load(row_variance + i), cells.noise + i);
      }
    });
  };
}

// E (g'h)^2 is the sum of E[g g'] times E[h h'], entry by entry.
Array signal_variance(const std::array<Posterior, 2>& posterior, const Array& row_weight,
                      Team& team) {
  const Matrix& rows = posterior[kRows].mean;
  const Array share = row_weight / row_weight.sum();
  const Matrix moment = moments(posterior[kRows], share, rows.cols(), team).total();
  const Vector mean = cross_product(rows.topRows(share.size()), share.matrix());
  return product(moment_table(posterior[kColumns], 2), pack_triangle(moment)).array() -
         product(posterior[kColumns].mean, mean).array().square();
}

// With a shared basis B, h' C h is the sum of D (B'h)^2, which needs no triangles.
LowRank variance_from(Side side, const std::array<Posterior, 2>& posterior) {
  const Covariances& covariance = posterior[side].covariance;
  const Matrix across = posterior[other(side)].mean.leftCols(covariance.size());
  std::array<Matrix, 2> tables;
  tables[side] = covariance.entries;
  tables[other(side)] = covariance.basis.size() > 0
                            ? Matrix(product(across, covariance.basis).cwiseAbs2())
                            : pair_products(across, 2);
  return {std::move(tables[kRows]), std::move(tables[kColumns])};
}

}  // namespace hetpca
