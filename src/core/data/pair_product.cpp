#include "core/data/pair_product.h"

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

using Pair = std::array<double*, 2>;

/// by_column += Y' by_row, over some rows of `Count` columns.
template <int Count>
HETPCA_INLINE void sum_down(const Column* columns, Range rows, Pair by_row, Pair by_column) {
  Double4 sums[Count][2] = {};
  const Index whole = rows.count / 4 * 4;
  for (Index i = 0; i < whole; i += 4) {
    HETPCA_UNROLL
    for (int c = 0; c < Count; ++c) {
      const Double4 value = *lanes(columns[c].cells + rows.first + i) - columns[c].centre;
      sums[c][0] += value * *lanes(by_row[0] + i);
      sums[c][1] += value * *lanes(by_row[1] + i);
    }
  }
  HETPCA_UNROLL
  for (int c = 0; c < Count; ++c) {
    by_column[0][c] += columns[c].multiplier * total(sums[c][0]);
    by_column[1][c] += columns[c].multiplier * total(sums[c][1]);
    for (Index i = whole; i < rows.count; ++i) {
      for (int v = 0; v < 2; ++v) by_column[v][c] += columns[c][rows.first + i] * by_row[v][i];
    }
  }
}

/// by_row += Y by_column, over the same cells.
template <int Count>
HETPCA_INLINE void sum_across(const Column* columns, Range rows, Pair by_row, Pair by_column) {
  Column local[Count];
  double weight[Count][2];
  for (int c = 0; c < Count; ++c) {
    local[c] = {columns[c].cells + rows.first, columns[c].centre, columns[c].multiplier};
    for (int v = 0; v < 2; ++v) weight[c][v] = local[c].multiplier * by_column[v][c];
  }
  const Index whole = rows.count / 4 * 4;
  for (Index i = 0; i < whole; i += 4) {
    Double4 first = *lanes(by_row[0] + i);
    Double4 second = *lanes(by_row[1] + i);
    HETPCA_UNROLL
    for (int c = 0; c < Count; ++c) {
      const Double4 value = *lanes(local[c].cells + i) - local[c].centre;
      first += weight[c][0] * value;
      second += weight[c][1] * value;
    }
    *lanes(by_row[0] + i) = first;
    *lanes(by_row[1] + i) = second;
  }
  for (Index i = whole; i < rows.count; ++i) {
    for (int c = 0; c < Count; ++c) {
      for (int v = 0; v < 2; ++v) by_row[v][i] += local[c][i] * by_column[v][c];
    }
  }
}

/// Adds to the sums of side `To`. Both matrices have two columns, and start where the ranges do.
template <Side To>
void add_block(const Cells& cells, Range rows, Range columns, Matrix& by_row, Matrix& by_column) {
  const Pair row_pair{by_row.col(0).data(), by_row.col(1).data()};
  for (Index j = 0; j < columns.count;) {
    const Column* first = &cells.column(columns.first + j);
    const Pair column_pair{&by_column(j, 0), &by_column(j, 1)};
    const auto add = [&](auto count) {
      if constexpr (To == kRows) {
        vectorised([&] { sum_across<count()>(first, rows, row_pair, column_pair); });
      } else {
        vectorised([&] { sum_down<count()>(first, rows, row_pair, column_pair); });
      }
      j += count();
    };
    if (j + 4 <= columns.count) {
      add(std::integral_constant<int, 4>());
    } else {
      add(std::integral_constant<int, 1>());
    }
  }
}

}  // namespace

Matrix gram_times_pair(const Cells& cells, const MatrixRef& vectors) {
  const Range across{0, vectors.rows()};
  const Index lines = cells.size(other(cells.shorter()));
  const Index strips = divide_up(lines, kStrip);
  Matrix input = Matrix::Zero(across.count, 2);
  input.leftCols(vectors.cols()) = vectors;
  std::vector<Matrix> partial(std::min(strips, kMostRuns), Matrix::Zero(across.count, 2));
  const auto runs = static_cast<Index>(partial.size());
  cells.team().for_each(runs, [&](Index run, int /*worker*/) {
    Matrix image(kStrip, 2);
    for (Index s = strips * run / runs; s < strips * (run + 1) / runs; ++s) {
      const Range strip{s * kStrip, std::min(kStrip, lines - s * kStrip)};
      image.setZero();
      if (cells.shorter() == kColumns) {
        add_block<kRows>(cells, strip, across, image, input);
        add_block<kColumns>(cells, strip, across, image, partial[run]);
      } else {
        add_block<kColumns>(cells, across, strip, input, image);
        add_block<kRows>(cells, across, strip, partial[run], image);
      }
    }
  });
  for (Index run = 1; run < runs; ++run) partial[0] += partial[run];
  return partial[0].leftCols(vectors.cols());
}

}  // namespace hetpca
