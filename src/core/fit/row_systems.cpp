#include "core/fit/row_systems.h"

#include <cmath>

namespace hetpca {
namespace {

/// Eight columns' records: w g g' to be counted and w g to be scaled by x, for g = (f, mu).
HETPCA_INLINE void write_columns(ConstPacks factors, Index size, const double* weights, Packs marks,
                                 Packs values, const Records& table) {
  const Pack weight = load(weights);
  for (Index i = 0; i < size; ++i) {
    const Pack weighted = weight * factors[i];
    values.set(i, weighted);
    for (Index j = 0; j <= i; ++j) marks.set(triangle(i, j), weighted * factors[j]);
  }
  to_records(marks, table.width[kMarks], table.part[kMarks]);
  to_records(values, table.width[kValues], table.part[kValues]);
  if (table.width[kSquares] == 0) return;
  for (Index lane = 0; lane < kPackSize; ++lane) *table.at(kSquares, lane) = weights[lane];
}

/// Takes the mean out of eight rows' sums.
HETPCA_INLINE void read_rows(const Records& sums, Index k, const double* known_squares,
                             const RowSystems& out) {
  to_packs(sums.part[kMarks], sums.width[kMarks], out.gram);
  to_packs(sums.part[kValues], sums.width[kValues], out.right);
  to_packs(sums.part[kSquares], sums.width[kSquares], out.squares);
  const Pack raw = known_squares == nullptr ? out.squares[0] : load(known_squares);
  out.squares.set(0, raw - 2 * out.right[k] + out.gram[triangle(k, k)]);
  for (Index i = 0; i < k; ++i) out.right.set(i, out.right[i] - out.gram[triangle(k, i)]);
}

// With A = sum w f f' and b = sum w f r: covariance = (I + A / v)^-1 and mean = covariance b / v.
HETPCA_INLINE void solve_rows(const RowSystems& in, const double* variances, Index k,
                              Packs factored, Index first, Posterior& out) {
  const Packs mean = eight_rows(out.mean, first);
  const Packs covariance = eight_rows(out.covariance, first);
  const Pack variance = load(variances);
  const Pack precision = inverse(variance);
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < i; ++j) factored.set(triangle(i, j), precision * in.gram[triangle(i, j)]);
    factored.set(triangle(i, i), precision * in.gram[triangle(i, i)] + pack_of(1));
    mean.set(i, precision * in.right[i]);
  }
  factor(factored, k, 1);
  solve(factored, k, mean);
  invert(factored, k, covariance);

  Pack unexplained = in.squares[0];
  Pack length = pack_of(0);
  Pack absorbed = pack_of(static_cast<double>(k));
  for (Index i = 0; i < k; ++i) {
    unexplained = unexplained - in.right[i] * mean[i];
    length = length + mean[i] * mean[i];
    absorbed = absorbed - covariance[triangle(i, i)];
  }
  store(larger(unexplained - variance * length, pack_of(0)), &out.residual[first]);
  store(absorbed, &out.absorbed[first]);
  store(precision * unexplained, &out.deviance[first]);
  // Twelve pivots can be multiplied without leaving the range of a double.
  for (Index i = 0; i < k; i += 12) {
    Pack pivots = pack_of(1);
    for (Index j = i; j < std::min(k, i + 12); ++j) pivots = pivots * factored[triangle(j, j)];
    double products[kPackSize];
    store(pivots, products);
    for (Index lane = 0; lane < kPackSize; ++lane) {
      out.deviance[first + lane] -= std::log(products[lane]);
    }
  }
}

/// sum count log(variance), taking one logarithm for each run of equal variances.
double sum_of_logs(const Array& count, const Array& variance) {
  double sum = 0;
  for (Index i = 0; i < count.size();) {
    const double value = variance[i];
    double cells = count[i++];
    for (; i < count.size() && variance[i] == value; ++i) cells += count[i];
    sum += cells * std::log(value);
  }
  return sum;
}

}  // namespace

void for_row_systems(Cells& cells, const Matrix& factors, const Array& weight,
                     const Array& known_squares, const std::function<UseSystems()>& make_use) {
  const Index size = factors.cols();
  const bool known = known_squares.size() > 0;
  cells.sum(
      kRows, {triangle(size), size, known ? 0 : 1},
      [&](Range lines, const Records& table) {
        PackStore marks(triangle(size));
        PackStore values(size);
        for (Index j = lines.first; j < lines.end(); j += kPackSize) {
          vectorised([&] {
            write_columns(eight_rows(factors, j), size, &weight[j], marks.packs(), values.packs(),
                          table.from(j - lines.first));
          });
        }
      },
      [&](Range lines, const Records& sums) {
        PackStore gram(triangle(size));
        PackStore right(size);
        PackStore squares(1);
        const RowSystems systems{gram.packs(), right.packs(), squares.packs()};
        const UseSystems use = make_use();
        for (Index i = lines.first; i < lines.end(); i += kPackSize) {
          if (size > kSlowRank) cells.team().monitor().check();
          const double* row_squares = known ? &known_squares[i] : nullptr;
          vectorised(
              [&] { read_rows(sums.from(i - lines.first), size - 1, row_squares, systems); });
          use(i, systems);
        }
      });
}

void RowSolver::solve(const RowSystems& systems, const double* variance, Index first,
                      Posterior& out) {
  vectorised([&] { solve_rows(systems, variance, rank_, factored_.packs(), first, out); });
}

void expect(Cells& cells, const Model& model, const Array& known_squares, Posterior& out) {
  for_row_systems(cells, model.factors, model.column_variance.inverse(), known_squares, [&] {
    return [&, solver = RowSolver(model.rank())](Index first, const RowSystems& systems) mutable {
      solver.solve(systems, &model.row_variance[first], first, out);
    };
  });
}

double log_likelihood(const Cells& cells, const Model& model, const Posterior& posterior) {
  const Mask& mask = cells.mask();
  return -0.5 * (mask.observed() * kLogTwoPi + posterior.deviance.head(cells.size(kRows)).sum() +
                 sum_of_logs(mask.counts(kRows), model.row_variance) +
                 sum_of_logs(mask.counts(kColumns), model.column_variance));
}

Matrix unpack_triangle(const Vector& packed, Index size) {
  Matrix out(size, size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) out(i, j) = out(j, i) = packed[triangle(i, j)];
  }
  return out;
}

}  // namespace hetpca
