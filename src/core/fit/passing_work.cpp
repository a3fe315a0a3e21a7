#include "core/fit/passing_work.h"

namespace hetpca {
namespace {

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

/// Turns a strip's sums into its records. Gives its totals, and writes its rows' results.
Vector step_strip(const RowWork& work, Range lines, const Records& records, double* results,
                  Monitor& monitor) {
  const PassingFields at(work);
  const VectorPrior prior{DataView(&work.settings[kFirstPrecision], at.rank, at.rank),
                          Array::Ones(kPackSize)};
  const OwnVariances fixed;
  LineSolver solver(at.rank, prior, fixed);
  RecordPacker packer(at.size);
  PackStore totals(at.totals());
  // The eight rows' vectors, their weights, their variances, and two numbers for the rule.
  Matrix rows = Matrix::Ones(kPackSize, at.size + 4);
  const auto field = [&](Index after) { return rows.col(at.size + after).array(); };
  field(1) = work.settings[kRowVariance];
  Array precision(kPackSize);
  const Array no_squares = Array::Zero(kPackSize);
  for (Index i = lines.first; i < lines.end(); i += kPackSize) {
    if (at.size > kSlowRank) monitor.check();
    const Index count = std::min(kPackSize, lines.end() - i);
    auto known = rows.middleCols(at.rank, work.by_row.cols());
    for (Index r = 0; r < count; ++r) known.row(r) = work.by_row.row((i + r) % work.by_row.rows());
    rows.block(count, at.rank, kPackSize - count, at.size + 1 - at.rank).setZero();
    const Records own = records.from(i - lines.first);
    const Packs vector = eight_rows(rows, 0);
    solver.solve(packer.read(own, vector, at.rank, at.squares() > 0 ? nullptr : no_squares.data()),
                 0, &rows(0, at.size + 1));
    std::copy_n(solver.mean().data(0), kPackSize * at.rank, rows.data());
    if (at.rule == PassingRule::given) field(1) = field(2);
    for (Index r = 0; r < count; ++r) {
      const Index row = work.origin + i + r;
      double* out = results + at.results_before(row) - at.results_before(work.origin);
      if (at.rule == PassingRule::own) {
        const double expected = solver.residual[r] + field(1)[r] * solver.absorbed[r];
        field(1)[r] =
            std::max((expected + work.settings[kPriorSquares]) / field(2)[r], field(3)[r]);
        *out++ = field(1)[r];
      } else if (at.rule == PassingRule::residuals) {
        *out++ = solver.residual[r];
        *out++ = solver.absorbed[r];
      }
      if (row % at.every == 0) Eigen::Map<Vector>(out, at.size) = rows.row(r).head(at.size);
    }
    if (at.rule == PassingRule::residuals) continue;
    precision = field(0) / field(1);
    packer.write(vector, solver.covariance(), at.rank, precision.data(), own);
    vectorised_widely([&](auto wide) {
      add_totals<PackOf<decltype(wide)>>(at, vector, solver, &rows(0, at.size), totals.packs());
    });
  }
  return DataView(totals.packs().data(0), kPackSize, at.totals()).colwise().sum();
}

}  // namespace

RowWork::Sums step_passing_rows(const RowWork& work, Cells& rows) {
  const PassingFields at(work);
  const Index n = rows.size(kRows);
  const Index d = padded(rows.size(kColumns));
  RowWork::Sums out{Matrix(1, at.results_before(work.origin + n) - at.results_before(work.origin)),
                    Matrix()};
  Matrix totals(at.totals(), divide_up(n, kStrip));
  const auto spread = work.by_column.middleCols(at.size, work.by_column.cols() - at.size - 1);
  const Widths widths{at.marks(), at.size, at.squares()};
  const auto write_columns = [&](Range lines, const Records& table) {
    RecordPacker packer(at.size);
    for (Index j = lines.first; j < lines.end(); j += kPackSize) {
      packer.write(eight_rows(work.by_column, j), eight_rows(spread, j),
                   spread.cols() > 0 ? at.size : 0, &work.by_column(j, at.size + spread.cols()),
                   table.from(j - lines.first));
    }
  };
  const auto step = [&](Range lines, const Records& sums) {
    totals.col(lines.first / kStrip) =
        step_strip(work, lines, sums, out[kRows].data(), rows.team().monitor());
  };
  if (at.rule == PassingRule::residuals) {
    rows.sum(kRows, widths, write_columns, step);
    return out;
  }
  out[kColumns].setZero(at.height(), d + divide_up(at.totals(), at.height()));
  rows.relay(kRows, widths, write_columns, step, [&](Range lines, const Records& sums) {
    sums.copy_to(out[kColumns].middleCols(lines.first, lines.count));
  });
  Eigen::Map<Vector>(&out[kColumns](0, d), at.totals()) = totals.rowwise().sum();
  return out;
}

}  // namespace hetpca
