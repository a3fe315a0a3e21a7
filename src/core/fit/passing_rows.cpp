#include "core/fit/passing_rows.h"

#include <utility>

namespace hetpca {
namespace {

/// So many rows show the root-mean-square change in all the scores to about 1%.
constexpr Index kMostWatched = 4096;

enum PassingSetting { kRowVariance, kWatchEvery, kFirstPrecision };

/// Where the parts of the work lie. A column has its mean, its covariance and its weight, and a row
/// its design and its weight.
struct PassingFields {
  explicit PassingFields(const RowWork& work)
      : rank(std::lround(std::sqrt(work.settings.size() - kFirstPrecision))),
        size(rank + work.by_row.cols() - 1) {}

  Index marks() const { return round_up(triangle(size), 4); }
  Index height() const { return marks() + round_up(size, 4); }
  /// The rows' weighted sums of g g', of their covariances and of their penalties. They travel as
  /// further columns of the columns' sums.
  Index totals() const { return triangle(size) + triangle(rank) + 1; }

  Index rank, size;
};

template <class P>
HETPCA_INLINE void add_totals(const PassingFields& at, ConstPacksOf<P> vector, LineSolver& solver,
                              const double* weights, PacksOf<P> totals) {
  const P weight = load<P>(weights);
  const PacksOf<P> covariance = solver.covariance();
  Index t = 0;
  for (Index i = 0; i < at.size; ++i) {
    const P weighted = weight * vector[i];
    for (Index j = 0; j <= i; ++j, ++t) totals.set(t, totals[t] + weighted * vector[j]);
  }
  for (Index c = 0; c < triangle(at.rank); ++c, ++t)
    totals.set(t, totals[t] + weight * covariance[c]);
  totals.set(t, totals[t] + weight * load<P>(solver.penalty.data()));
}

/// Turns a strip's sums into its records. Gives its totals, and writes its watched rows.
Vector step_strip(const RowWork& work, Range lines, const Records& records, Matrix& watched,
                  Monitor& monitor) {
  const PassingFields at(work);
  const auto every = static_cast<Index>(work.settings[kWatchEvery]);
  const VectorPrior prior{DataView(&work.settings[kFirstPrecision], at.rank, at.rank),
                          Array::Ones(kPackSize)};
  const OwnVariances fixed;
  LineSolver solver(at.rank, prior, fixed);
  RecordPacker packer(at.size);
  PackStore totals(at.totals());
  // The eight rows' vectors, and then their weights.
  Matrix rows = Matrix::Zero(kPackSize, at.size + 1);
  Array variance = Array::Constant(kPackSize, work.settings[kRowVariance]);
  Array precision(kPackSize);
  const Array no_squares = Array::Zero(kPackSize);
  for (Index i = lines.first; i < lines.end(); i += kPackSize) {
    if (at.size > kSlowRank) monitor.check();
    const Index count = std::min(kPackSize, lines.end() - i);
    auto known = rows.rightCols(work.by_row.cols());
    for (Index r = 0; r < count; ++r) known.row(r) = work.by_row.row((i + r) % work.by_row.rows());
    known.bottomRows(kPackSize - count).setZero();
    const Records own = records.from(i - lines.first);
    const Packs vector = eight_rows(rows, 0);
    solver.solve(packer.read(own, vector, at.rank, no_squares.data()), 0, variance.data());
    std::copy_n(solver.mean().data(0), kPackSize * at.rank, rows.data());
    precision = rows.col(at.size).array() / variance;
    packer.write(vector, solver.covariance(), at.rank, precision.data(), own);
    vectorised_widely([&](auto wide) {
      add_totals<PackOf<decltype(wide)>>(at, vector, solver, &rows(0, at.size), totals.packs());
    });
    const Index first = work.origin + i;
    for (Index w = divide_up(first, every); w * every < first + count; ++w)
      watched.col(w - divide_up(work.origin, every)) = rows.row(w * every - first).head(at.size);
  }
  return DataView(totals.packs().data(0), kPackSize, at.totals()).colwise().sum();
}

/// A column's sums, as if `slope` times the design had been taken off the scores.
void centre_sums(const Matrix& slope, double* gram, double* right) {
  const Index k = slope.cols();
  for (Index a = k; a < k + slope.rows(); ++a) {
    for (Index i = 0; i < k; ++i) {
      const double s = slope(a - k, i);
      const double centred = gram[triangle(a, i)] - s * gram[triangle(a, a)];
      for (Index j = 0; j < i; ++j)
        gram[triangle(i, j)] -= s * gram[triangle(a, j)] + slope(a - k, j) * gram[triangle(a, i)];
      gram[triangle(i, i)] -= s * (gram[triangle(a, i)] + centred);
      for (Index b = k; b < k + slope.rows(); ++b)
        gram[triangle(b, i)] -= s * gram[triangle(std::max(a, b), std::min(a, b))];
      right[i] -= s * right[a];
    }
  }
}

}  // namespace

// Complete data have small covariances, and those of a wide table's columns are part of the model.
bool rows_can_pass(const Problem& problem) {
  const Cells& cells = problem.cells;
  return problem.levels.kind() == RowNoise::equal && !problem.likelihood && !cells.complete() &&
         cells.longer() == kRows && cells.holds_whole_rows();
}

WeightedRows passed_residual(Problem& problem, const Posterior& columns,
                             const Array& column_variance, double variance,
                             const Matrix& precision) {
  WeightedRows rows = problem.condensed() != nullptr ? *problem.condensed()
                                                     : WeightedRows{problem.cells, problem.design,
                                                                    problem.line_weights()[kRows]};
  const Index n = rows.cells.size(kRows);
  const Index k = precision.rows();
  Posterior own{Matrix::Zero(padded(n), columns.mean.cols()), {}};
  own.mean.topRightCorner(n, rows.design.cols()) = rows.design;
  const Array no_squares = Array::Zero(padded(n));
  Array variances = Array::Constant(padded(n), variance);
  solve_lines(rows.cells, {kRows, columns, column_variance.inverse(), own.mean, k, no_squares},
              {precision, Array::Ones(padded(n))}, variances, own, {}, Keep::means);
  rows.cells = rows.cells.less({std::move(own.mean), columns.mean});
  return rows;
}

Matrix slope_on_design(Matrix gram, const Matrix& overlap) {
  gram.diagonal().array() += 1e-12 * gram.trace();
  return solve_positive(gram, overlap);
}

Matrix watched_rows(const MatrixRef& scores) {
  const Index every = divide_up(scores.rows(), kMostWatched);
  return Matrix::NullaryExpr(divide_up(scores.rows(), every), scores.cols(),
                             [&](Index w, Index c) { return scores(w * every, c); });
}

RowWork::Sums step_passing_rows(const RowWork& work, Cells& rows) {
  const PassingFields at(work);
  const Index n = rows.size(kRows);
  const Index d = padded(rows.size(kColumns));
  const auto every = static_cast<Index>(work.settings[kWatchEvery]);
  RowWork::Sums out{
      Matrix(at.size, divide_up(work.origin + n, every) - divide_up(work.origin, every)),
      Matrix::Zero(at.height(), d + divide_up(at.totals(), at.height()))};
  Matrix totals(at.totals(), divide_up(n, kStrip));
  const auto spread = work.by_column.middleCols(at.size, work.by_column.cols() - at.size - 1);
  rows.relay(
      kRows, {at.marks(), at.size, 0},
      [&](Range lines, const Records& table) {
        RecordPacker packer(at.size);
        for (Index j = lines.first; j < lines.end(); j += kPackSize) {
          packer.write(eight_rows(work.by_column, j), eight_rows(spread, j),
                       spread.cols() > 0 ? at.size : 0, &work.by_column(j, at.size + spread.cols()),
                       table.from(j - lines.first));
        }
      },
      [&](Range lines, const Records& sums) {
        totals.col(lines.first / kStrip) =
            step_strip(work, lines, sums, out[kRows], rows.team().monitor());
      },
      [&](Range lines, const Records& sums) {
        sums.copy_to(out[kColumns].middleCols(lines.first, lines.count));
      });
  Eigen::Map<Vector>(&out[kColumns](0, d), at.totals()) = totals.rowwise().sum();
  return out;
}

PassedRows pass_rows(Problem& problem, const Posterior& columns, const Array& column_variance,
                     double variance, const Matrix& precision, bool watches_all) {
  WeightedRows* condensed = problem.condensed();
  Cells& cells = condensed != nullptr ? condensed->cells : problem.cells;
  const Index n = cells.size(kRows);
  const Index d = problem.size(kColumns);
  const Index k = precision.rows();
  const Index p = problem.design.cols();
  Matrix scratch;
  const MatrixRef spread = columns.covariance.triangles({0, d}, scratch);
  const Index distinct =
      condensed != nullptr || problem.has_covariates() || problem.is_weighted ? n : 1;
  RowWork work{step_passing_rows, Array(kFirstPrecision + k * k),
               Matrix(padded(d), k + p + spread.cols() + 1), Matrix(distinct, p + 1)};
  work.settings << variance, static_cast<double>(watches_all ? 1 : divide_up(n, kMostWatched)),
      Eigen::Map<const Array>(precision.data(), k * k);
  work.by_column.leftCols(k + p) = columns.mean;
  if (spread.cols() > 0) work.by_column.middleCols(k + p, spread.cols()) = spread;
  work.by_column.rightCols(1) = column_variance.inverse();
  work.by_row.leftCols(p) =
      (condensed != nullptr ? condensed->design : problem.design).topRows(distinct);
  work.by_row.col(p) =
      (condensed != nullptr ? condensed->weight : problem.row_weight).head(distinct);
  const PassingFields at(work);
  RowWork::Sums found = cells.run(std::move(work));

  Matrix& sums = found[kColumns];
  const Vector totals = Eigen::Map<Vector>(&sums(0, padded(d)), at.totals());
  const Matrix moment = unpack_triangle(totals.head(triangle(at.size)), at.size);
  const Matrix overlap = moment.bottomLeftCorner(p, k);
  const Matrix slope = slope_on_design(moment.bottomRightCorner(p, p), overlap);
  problem.cells.team().for_each(divide_up(d, kStrip), [&](Index s, int /*worker*/) {
    for (Index j = s * kStrip; j < strip_of(d, s).end(); ++j)
      centre_sums(slope, &sums(0, j), &sums(at.marks(), j));
  });
  Matrix watched =
      found[kRows].topRows(k).transpose() - cross_product(found[kRows].bottomRows(p), slope);
  if (condensed != nullptr) {
    const Array weight = watched_rows(condensed->weight.matrix());
    watched.array().colwise() *= (weight / weight.mean()).sqrt();
  }
  return {{moment.topLeftCorner(k, k) - cross_product(overlap, slope),
           unpack_triangle(totals.segment(triangle(at.size), triangle(k)), k)},
          totals[at.totals() - 1],
          std::move(watched),
          std::move(sums)};
}

}  // namespace hetpca
