#include "core/data/condensed.h"

#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/data/dense_layout.h"

namespace hetpca {
namespace {

/// A wider Gram matrix takes longer than the iterations that it would shorten.
constexpr Index kMostCondensedColumns = 400;
/// A pattern, and then the table, must have this many rows for each one that is left.
constexpr Index kLeastCondensing = 2;
/// Above the Gram matrix's rounding, so that it has a factor even if columns repeat each other.
constexpr double kGramJitter = 1e-12;

/// For each row, the first row that has the same gaps.
std::vector<Index> first_of_pattern(const Mask& mask) {
  const Index words = divide_up(mask.size(kColumns), 64);
  std::unordered_map<std::string, Index> seen;
  std::vector<Index> out(mask.size(kRows));
  std::string bits;
  for (Index i = 0; i < mask.size(kRows); ++i) {
    bits.clear();
    for (Index w = 0; w < words; ++w)
      bits.append(reinterpret_cast<const char*>(mask.words(kRows, w) + i), sizeof(std::uint64_t));
    out[i] = seen.try_emplace(bits, i).first->second;
  }
  return out;
}

/// The rows of one pattern, each as its cells and then its design.
class PatternGram {
 public:
  PatternGram(Index size, Index rows)
      : gram_(Matrix::Zero(size, size)), waiting_(size, std::min(rows, kStrip)) {}

  void add(const Eigen::Ref<const Vector>& row, double weight) {
    if (count_ == waiting_.cols()) flush();
    waiting_.col(count_++) = std::sqrt(weight) * row;
    weight_ += weight;
  }

  /// Gives the weight of each row that it writes, with NaN in the gaps.
  double write(Eigen::Ref<Matrix> out) {
    flush();
    const Array length = gram_.diagonal().array().sqrt();
    const Vector inverse = (length > 0).select(length.inverse(), 0);
    const auto known = [](double value) { return std::isnan(value) ? 0.0 : value; };
    Matrix cosines = (inverse.asDiagonal() * gram_ * inverse.asDiagonal()).unaryExpr(known);
    cosines.diagonal().setConstant(1 + kGramJitter);
    const double each = std::max(weight_, 1e-300) / static_cast<double>(out.rows());
    out = cholesky(cosines).transpose().array().rowwise() * length.transpose() / std::sqrt(each);
    return each;
  }

 private:
  void flush() { add_outer_square(waiting_.leftCols(std::exchange(count_, 0)), gram_); }

  Matrix gram_, waiting_;
  Index count_ = 0;
  double weight_ = 0;
};

}  // namespace

std::shared_ptr<WeightedRows> condensed_rows(const Cells& cells, const Matrix& design,
                                             const Array& weight) {
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  const Index size = d + design.cols();
  const auto* mask = dynamic_cast<const Mask*>(&cells.pattern());
  if (mask == nullptr || cells.is_implicit() || d > kMostCondensedColumns ||
      n < kLeastCondensing * size) {
    return nullptr;
  }
  const std::vector<Index> first = first_of_pattern(*mask);
  std::vector<Index> members(n);
  for (const Index i : first) ++members[i];
  const auto is_common = [&](Index i) { return members[i] >= kLeastCondensing * size; };
  Index left = 0;
  for (Index i = 0; i < n; ++i) left += is_common(i) ? size : members[i];
  if (kLeastCondensing * left > n) return nullptr;

  Matrix rows(left, size);
  Array weights(left);
  std::map<Index, PatternGram> patterns;
  Matrix strip(size, kStrip);
  Index next = 0;
  for (Index s = 0; s < divide_up(n, kStrip); ++s) {
    cells.team().monitor().check();
    const Range some = strip_of(n, s);
    cells.walk(some, {0, d}, [&](const Run& run) {
      for (Index t = 0; t < run.count; ++t)
        strip(run.column, run.row(t) - some.first) = run.values[t];
    });
    strip.block(d, 0, design.cols(), some.count) =
        design.middleRows(some.first, some.count).transpose();
    for (Index i = some.first; i < some.end(); ++i) {
      const auto row = strip.col(i - some.first);
      if (is_common(first[i])) {
        patterns.try_emplace(first[i], size, members[first[i]]).first->second.add(row, weight[i]);
      } else {
        rows.row(next) = row;
        weights[next++] = weight[i];
      }
    }
  }
  for (auto& [row, pattern] : patterns) {
    weights.segment(next, size) = pattern.write(rows.middleRows(next, size));
    next += size;
  }
  const Table table(std::make_shared<const Matrix>(rows.leftCols(d)));
  const Standardised units = unchanged_columns(d);
  const auto gaps = std::make_shared<Mask>(table, units.columns, cells.team());
  return std::make_shared<WeightedRows>(WeightedRows{
      {dense_layout(table, units, gaps), cells.team()}, rows.rightCols(design.cols()), weights});
}

}  // namespace hetpca
