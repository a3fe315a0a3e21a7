#include "core/counts/kept_rows.h"

#include <utility>

#include "core/numeric/dense.h"
#include "core/numeric/elementary.h"

namespace hetpca {

void join_answers(RowStep::Task task, Matrix& into, const Matrix& more) {
  const Index size = into.rows();
  const Index summed = task == RowStep::Task::settle ? into.cols() : 2 * size + 1;
  into.leftCols(summed) += more.leftCols(summed);
  for (Index c = summed; c < into.cols(); ++c) {
    const Index entry = (c - summed) / 2;
    const double outward = (c - summed) % 2 == 0 ? -1 : 1;
    if (outward * (more(entry, c) - into(entry, c)) > 0) into.col(c) = more.col(c);
  }
}

void change_row_basis(const Matrix& shared, bool back, Matrix& records) {
  const Index k = shared.rows();
  auto scores = records.middleCols(1, k);
  if (back) {
    scores = product(scores, shared.leftCols(k).transpose());
    records.col(0) -= product(scores, shared.col(k));
  } else {
    records.col(0) += product(scores, shared.col(k));
    scores = product(scores, shared.leftCols(k));
  }
}

Array leapt(const Array& values, const Array& logarithms) {
  return exps(logarithms.min(100.0)).max(values / 2).min(values * 2);
}

Array KeptRows::packed() const {
  const Index n = records_.rows();
  return joined({score_scale_ * Eigen::Map<const Array>(records_.data() + n, n * at_.rank),
                 depth_scale_ * records_.col(0).array(), logs(records_.col(at_.information()))});
}

void KeptRows::unpack() {
  const DataView point(history_->point().data(), records_.rows(), at_.rank + 2);
  records_.middleCols(1, at_.rank) = point.leftCols(at_.rank) / score_scale_;
  records_.col(0) = point.col(at_.rank).array() / depth_scale_;
  auto information = records_.col(at_.information());
  information = leapt(information, point.col(at_.rank + 1));
}

Matrix KeptRows::lend(const RowStep& step) {
  if (step.blend.size() > 0) {
    history_->blend(step.blend);
    unpack();
  } else if (step.scales.size() > 0) {
    score_scale_ = step.scales[0];
    depth_scale_ = step.scales[1] * (1 + records_.col(at_.total()).array()).sqrt();
    history_.emplace(packed());
  }
  before_ = records_.leftCols(at_.mean());
  Matrix out = records_;
  change_row_basis(step.shared, false, out);
  return out;
}

Matrix KeptRows::take(const Matrix& shared, const Matrix& results) {
  const Index k = at_.rank;
  const Index size = at_.mean();
  records_.leftCols(k + 1) = results.leftCols(k + 1);
  records_.middleCols(at_.information(), 2) = results.middleCols(k + 1, 2);
  change_row_basis(shared, true, records_);
  const auto vectors = records_.leftCols(size);
  const auto weight = records_.col(at_.weight());
  Matrix out = Matrix::Zero(size, 4 * size + 1);
  out.leftCols(size) = cross_product(vectors, weight.asDiagonal() * vectors);
  out.middleCols(size, size) = cross_product(vectors, before_);
  out(0, 2 * size) = records_.col(at_.total()).squaredNorm();
  for (Index c = 0; c < k; ++c) {
    out(1 + c, 2 * size) =
        (weight.array() / (1 + shared(c, k + 1) * records_.col(at_.information()).array())).sum();
  }
  for (Index c = 0; c < size; ++c) {
    std::array<Index, 2> ends{};
    vectors.col(c).minCoeff(&ends[0]);
    vectors.col(c).maxCoeff(&ends[1]);
    for (const Index end : {0, 1}) out.col(2 * (size + c) + 1 + end) = vectors.row(ends[end]);
  }
  return out;
}

Matrix KeptRows::settle(const Matrix& map) {
  const Index k = at_.rank;
  records_.leftCols(k + 1) = product(records_.leftCols(at_.mean()), map);
  const auto scores = records_.middleCols(1, k);
  const Matrix change = scores - before_.middleCols(1, k);
  Matrix out = Matrix::Zero(std::max(k, kAndersonDepth), 2 * k + 2);
  out.topLeftCorner(k, k) = cross_product(scores, scores);
  out.block(0, k, k, k) = cross_product(change, change);
  if (history_) out.topRightCorner(kAndersonDepth, 2) = history_->record(packed());
  return out;
}

Matrix KeptRows::step(const RowStep& step) {
  if (step.task == RowStep::Task::lend) return lend(step).transpose();
  if (step.task == RowStep::Task::take) return take(step.shared, step.by_row);
  if (step.task == RowStep::Task::settle) return settle(step.shared);
  if (step.task == RowStep::Task::release) return std::exchange(*this, {}).records_.transpose();
  records_ = step.by_row;
  at_ = {step.shared.rows(), records_.cols() - SweepFields{step.shared.rows(), 0}.row_extra()};
  return {};
}

SweepSums KeptRows::sweep(const RowStep& step, Sweep sweep,
                          const std::function<SweepSums(const Sweep&)>& run) {
  sweep.records[kRows] = lend(step);
  SweepSums sums = run(sweep);
  sums[kRows] = take(step.shared, sums[kRows].transpose());
  return sums;
}

}  // namespace hetpca
