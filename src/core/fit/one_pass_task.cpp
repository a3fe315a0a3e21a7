#include "core/fit/one_pass.h"

namespace hetpca {
namespace {

using Eight = Eigen::Array<double, kPackSize, 1>;

/// Adds, weighted and in this order: the triangle of g g', that of Cov(z), and the penalty.
HETPCA_INLINE void add_totals(ConstPacks vector, Index size, Index rank, LineSolver& solver,
                              const Pack& weight, Packs totals) {
  Index t = 0;
  for (Index i = 0; i < size; ++i) {
    const Pack weighted = weight * vector[i];
    for (Index j = 0; j <= i; ++j, ++t) totals.set(t, totals[t] + weighted * vector[j]);
  }
  const Packs covariance = solver.covariance();
  for (Index c = 0; c < triangle(rank); ++c, ++t) totals.set(t, totals[t] + weight * covariance[c]);
  totals.set(t, totals[t] + weight * load(solver.penalty.data()));
}

class OnePass {
 public:
  OnePass(const BlockTask& task, Cells& block)
      : in_(task.input), origin_(task.origin), cells_(block) {
    const Index n = block.size(kRows);
    Fields& by_row = out_.by_line[kRows];
    by_row["watched"].resize(length_, watched_before(n));
    if (variance_divisor_ != nullptr) by_row["variance"].resize(1, n);
    if (only_residuals_) by_row["residual"] = by_row["absorbed"] = Matrix(1, n);
  }

  TaskData run() {
    const Fields& columns = in_.by_line[kColumns];
    const Matrix& covariance = columns.at("covariance");
    const auto write_columns = [&](Range lines, const Records& table) {
      RecordPacker packer(length_);
      for (Index j = lines.first; j < lines.end(); j += kPackSize) {
        packer.write(eight_rows(columns.at("mean"), j), eight_rows(covariance, j),
                     covariance.cols() > 0 ? length_ : 0, &columns.at("precision")(j, 0),
                     table.from(j - lines.first));
      }
    };
    Matrix totals(triangle(length_) + triangle(rank_) + 1, divide_up(cells_.size(kRows), kStrip));
    const auto step = [&](Range lines, const Records& sums) {
      totals.col(lines.first / kStrip) = step_rows(lines, sums, totals.rows());
    };
    // Sums of E[h h'], x E[h] and x^2. With equal noise no row's residual, and so no x^2, is used.
    const Widths widths{round_up(triangle(length_), 4), round_up(length_, 4),
                        variance_ != nullptr ? 4 : 0};
    if (only_residuals_) {
      cells_.sum(kRows, widths, write_columns, step);
      return std::move(out_);
    }
    Matrix& sums = out_.by_line[kColumns]["sums"];
    sums.setZero(widths[kMarks] + widths[kValues] + widths[kSquares],
                 padded(cells_.size(kColumns)));
    cells_.relay(kRows, widths, write_columns, step, [&](Range lines, const Records& found) {
      found.copy_to(sums.middleCols(lines.first, lines.count));
    });
    out_.shared["totals"] = totals.rowwise().sum();
    return std::move(out_);
  }

 private:
  const Matrix* row_input(const char* name) const {
    return in_.by_line[kRows].count(name) > 0 ? &in_.by_line[kRows].at(name) : nullptr;
  }

  /// Convergence is judged on rows 0, every_, 2 every_, and so on. Counts this block's before
  /// `row`.
  Index watched_before(Index row) const {
    return divide_up(origin_ + row, every_) - divide_up(origin_, every_);
  }

  /// The E-step, eight rows at a time. Overwrites each row's normal equations with its terms for
  /// the columns' step: E[g g'] and E[g], times weight / v.
  Vector step_rows(Range lines, const Records& records, Index total_count) {
    const VectorPrior prior{in_.shared.at("score_precision"), Array::Ones(kPackSize)};
    const OwnVariances fixed;
    LineSolver solver(rank_, prior, fixed);
    RecordPacker packer(length_);
    PackStore totals(total_count);
    Matrix vectors = Matrix::Ones(kPackSize, length_);
    // A view, which sees the scores that are written below. With no covariates, the 1s are the
    // design.
    const Packs vector = eight_rows(vectors, 0);
    Eight variance = Eight::Constant(in_.number("variance"));
    const Eight no_squares = Eight::Zero();
    for (Index i = lines.first; i < lines.end(); i += kPackSize) {
      if (length_ > kSlowRank) cells_.team().monitor().check();
      const Index count = std::min(kPackSize, lines.end() - i);
      const auto of_rows = [&](const Matrix* field) {
        return field->col(0).segment(i, count).array();
      };
      if (design_ != nullptr)
        vectors.topRightCorner(count, design_->cols()) = design_->middleRows(i, count);
      if (variance_ != nullptr) variance.head(count) = of_rows(variance_);
      const Records own = records.from(i - lines.first);
      solver.solve(
          packer.read(own, vector, rank_, variance_ != nullptr ? nullptr : no_squares.data()), 0,
          variance.data());
      std::copy_n(solver.mean().data(0), kPackSize * rank_, vectors.data());
      const Eight residual(solver.residual.data());
      const Eight absorbed(solver.absorbed.data());
      const auto report = [&](const char* name, const Eight& values) {
        std::copy_n(values.data(), count, &out_.by_line[kRows].at(name)(0, i));
      };
      if (only_residuals_) {
        report("residual", residual);
        report("absorbed", absorbed);
        continue;
      }
      if (next_variance_ != nullptr) variance.head(count) = of_rows(next_variance_);
      if (variance_divisor_ != nullptr) {
        // The posterior mode: v = (RSS + v df + prior squares) / (cells + prior strength).
        const Eight squares = residual + variance * absorbed + in_.number("prior_squares");
        variance.head(count) =
            (squares.head(count) / of_rows(variance_divisor_)).max(of_rows(variance_floor_));
        report("variance", variance);
      }
      for (Index w = watched_before(i); w < watched_before(i + count); ++w) {
        const Index row = (w + divide_up(origin_, every_)) * every_ - origin_;
        out_.by_line[kRows].at("watched").col(w) = vectors.row(row - i);
      }
      Eight weight = Eight::Zero();
      weight.head(count) = 1;
      if (weight_ != nullptr) weight.head(count) = of_rows(weight_);
      packer.write(vector, solver.covariance(), rank_, Eight(weight / variance).data(), own);
      vectorised(
          [&] { add_totals(vector, length_, rank_, solver, load(weight.data()), totals.packs()); });
    }
    return DataView(totals.packs().data(0), kPackSize, total_count).colwise().sum();
  }

  const TaskData& in_;
  Index origin_;
  Cells& cells_;
  Index rank_ = in_.shared.at("score_precision").rows();
  Index length_ = in_.by_line[kColumns].at("mean").cols();
  Index every_ = static_cast<Index>(in_.number("watch_every"));
  bool only_residuals_ = in_.shared.count("only_residuals") > 0;
  const Matrix *design_ = row_input("design"), *weight_ = row_input("weight"),
               *variance_ = row_input("variance"), *next_variance_ = row_input("next_variance"),
               *variance_divisor_ = row_input("variance_divisor"),
               *variance_floor_ = row_input("variance_floor");
  TaskData out_;
};

}  // namespace

const TaskKind kOnePass("one_pass", [](const BlockTask& task, Cells& block) {
  return OnePass(task, block).run();
});

}  // namespace hetpca
