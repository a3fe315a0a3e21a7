#include "core/fit/start.h"

#include <cmath>

#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// EM finishes the work, so the start need only be in the right basin.
constexpr LanczosLimits kRough{0.02, 8};

/// Mean squares, each shrunk by two cells' worth towards `typical`.
Array shrunk_mean(const Array& squares, const Array& count, double typical) {
  return (squares + 2 * typical) / (count + 2);
}

/// Relative variances of rows and of columns.
std::array<Array, 2> line_variances(Cells& cells, const RowLevels& levels, bool column_noise) {
  const Mask& mask = cells.mask();
  std::array<Array, 2> variance{Array::Ones(cells.size(kRows)), Array::Ones(cells.size(kColumns))};
  const auto squares = [&](Side side) {
    return Array(cells.times(side, variance[other(side)].inverse().matrix(), kSquares));
  };
  const auto update_columns = [&] {
    if (column_noise) variance[kColumns] = squares(kColumns) / mask.counts(kColumns);
  };
  update_columns();
  if (levels.kind() == RowNoise::equal) return variance;
  const Array by_row = squares(kRows);
  const double typical = by_row.sum() / mask.observed();
  const Array pooled = shrunk_mean(levels.pool(by_row), levels.pool(mask.counts(kRows)), typical);
  levels.spread((pooled / typical).max(levels.flat()), variance[kRows]);
  update_columns();
  return variance;
}

}  // namespace

Model start_model(Cells& cells, const RowLevels& levels, bool column_noise, Index rank) {
  const Mask& mask = cells.mask();
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  const std::array<Array, 2> variance = line_variances(cells, levels, column_noise);
  std::array<Array, 2> share;
  std::array<Array, 2> weight;
  for (const Side side : {kRows, kColumns}) {
    // Nearly empty lines are not raised to full weight: their few cells are mostly noise.
    const Array& count = mask.counts(side);
    share[side] = (count / count.mean()).max(0.25);
    weight[side] = (variance[side] * share[side]).inverse();
  }
  const Side side = cells.shorter();
  const Vector root_weight = weight[side].sqrt();
  Model model{Matrix::Zero(padded(d), rank + 1), Array::Ones(padded(n)), Array::Ones(padded(d))};
  double explained = 0;
  if (rank > 0) {
    const Index block = std::min(round_up(rank + 1, 4), cells.size(side));
    const Eigenpairs pairs = leading_eigenpairs(
        [&](const MatrixRef& vectors) -> Matrix {
          return root_weight.asDiagonal() *
                 cells.gram_times(root_weight.asDiagonal() * vectors, weight[other(side)]);
        },
        Matrix::Zero(cells.size(side), block), rank, kRough);
    explained = pairs.values.sum();
    // V S for the weighted data W = U S V'. Zero-filling scales a line's signal by its share.
    const Vector column_root = weight[kColumns].sqrt();
    Matrix axes;
    if (side == kColumns) {
      axes = pairs.vectors * pairs.values.cwiseSqrt().asDiagonal();
    } else {
      axes = column_root.asDiagonal() *
             cells.times(kColumns, root_weight.asDiagonal() * pairs.vectors);
    }
    const double reach = mask.density() * std::sqrt((share[kRows] / variance[kRows]).sum());
    model.factors.topLeftCorner(d, rank) =
        (reach * column_root.array() * share[kColumns]).inverse().matrix().asDiagonal() * axes;
  }
  const double energy =
      (cells.times(side, weight[other(side)].matrix(), kSquares).array().col(0) * weight[side])
          .sum();
  const double noise = std::max(energy - explained, 1e-6 * energy) / mask.observed();
  model.row_variance.head(n) = variance[kRows] * (column_noise ? 1 : noise);
  model.column_variance.head(d) = variance[kColumns] * (column_noise ? noise : 1);
  return model;
}

}  // namespace hetpca
