#include "core/fit/systems.h"

namespace hetpca {
namespace {

/// Eight crossing lines' records: w E[h h'] to be counted, and w E[h] to be scaled by x.
HETPCA_INLINE void write_records(ConstPacks mean, Index size, ConstPacks covariance,
                                 Index uncertain, const double* weights, Packs marks, Packs values,
                                 const Records& table) {
  const Pack weight = load(weights);
  for (Index i = 0; i < size; ++i) {
    const Pack weighted = weight * mean[i];
    values.set(i, weighted);
    if (table.width[kMarks] == 0) continue;
    for (Index j = 0; j <= i; ++j) {
      Pack entry = weighted * mean[j];
      if (i < uncertain) entry = entry + weight * covariance[triangle(i, j)];
      marks.set(triangle(i, j), entry);
    }
  }
  to_records(marks, table.width[kMarks], table.part[kMarks]);
  to_records(values, table.width[kValues], table.part[kValues]);
  if (table.width[kSquares] == 0) return;
  for (Index lane = 0; lane < kPackSize; ++lane) *table.at(kSquares, lane) = weights[lane];
}

/// Unpacks eight lines' sums, and takes the known part of their vectors out of them.
HETPCA_INLINE void read_systems(const Records& sums, ConstPacks own, Index size, Index unknowns,
                                const double* known_squares, const Systems& out) {
  to_packs(sums.part[kMarks], sums.width[kMarks], out.gram);
  to_packs(sums.part[kValues], sums.width[kValues], out.right);
  to_packs(sums.part[kSquares], sums.width[kSquares], out.squares);
  Pack squares = known_squares == nullptr ? out.squares[0] : load(known_squares);
  for (Index a = size; a-- > unknowns;) {
    squares = squares + own[a] * (own[a] * out.gram[triangle(a, a)] - 2 * out.right[a]);
    for (Index i = 0; i < a; ++i) {
      out.right.set(i, out.right[i] - own[a] * out.gram[triangle(a, i)]);
    }
  }
  out.squares.set(0, squares);
}

}  // namespace

void for_systems(Cells& cells, const Regression& regression, const Matrix* shared_gram,
                 const std::function<UseSystems()>& make_use) {
  const Posterior& across = regression.across;
  const Index size = across.mean.cols();
  const bool known = regression.known_squares.size() > 0;
  const bool shared = shared_gram != nullptr;
  cells.sum(
      regression.side, {shared ? 0 : triangle(size), size, known ? 0 : 1},
      [&](Range lines, const Records& table) {
        PackStore marks(shared ? 0 : triangle(size));
        PackStore values(size);
        Matrix scratch;
        const MatrixRef spread =
            shared ? MatrixRef(scratch) : across.covariance.triangles(lines, scratch);
        const Index uncertain = across.covariance.size();
        vectorised([&] {
          for (Index i = 0; i < lines.count; i += kPackSize) {
            write_records(eight_rows(across.mean, lines.first + i), size, eight_rows(spread, i),
                          uncertain, &regression.weight[lines.first + i], marks.packs(),
                          values.packs(), table.from(i));
          }
        });
      },
      [&](Range lines, const Records& sums) {
        PackStore gram(triangle(size));
        PackStore right(size);
        PackStore squares(1);
        const Systems systems{gram.packs(), right.packs(), squares.packs()};
        for (Index a = regression.unknowns; shared && a < size; ++a) {
          for (Index i = 0; i <= a; ++i) {
            std::fill_n(systems.gram.data(triangle(a, i)), kPackSize, (*shared_gram)(a, i));
          }
        }
        const UseSystems use = make_use();
        for (Index i = lines.first; i < lines.end(); i += kPackSize) {
          if (size > kSlowRank) cells.team().monitor().check();
          const double* line_squares = known ? &regression.known_squares[i] : nullptr;
          vectorised([&] {
            read_systems(sums.from(i - lines.first), eight_rows(regression.own, i), size,
                         regression.unknowns, line_squares, systems);
          });
          use(i, systems);
        }
      });
}

}  // namespace hetpca
