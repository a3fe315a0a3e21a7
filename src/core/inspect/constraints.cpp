#include "core/inspect/constraints.h"

#include <algorithm>
#include <cmath>

#include "core/data/columns.h"
#include "core/numeric/dense.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Two columns exclude each other if they never meet, though chance would have them meet this
/// often, or if one is a set that fills nearly all rows.
constexpr double kExpectedMeetings = 8;
/// Sums among more columns than this are sought only over all of them.
constexpr Index kMostColumnsSearched = 300;
/// A sum is exact if it varies by this share of what independent columns would give. That allows
/// for values that were rounded to three digits.
constexpr double kExactVariance = 1e-4;
/// A column is in a sum if its part is at least this share of the largest one's.
constexpr double kLeastPart = 0.02;
/// Rows enough to find a sum in, beyond the number of columns.
constexpr Index kSpareRows = 10;
constexpr double kFewestRows = 4;
constexpr Index kMostRows = 1000;

/// A set of dummies: for each row, 1 if one of them is 1, else 0, or NaN if that is unknown.
struct DummySet {
  std::vector<Index> columns;
  Array any;
};

bool excludes(const Array& any, const double* cells) {
  double rows = 0;
  double own = 0;
  double others = 0;
  for (Index i = 0; i < any.size(); ++i) {
    const double both = any[i] * cells[i];
    if (both == 1) return false;
    if (std::isnan(both)) continue;
    ++rows;
    own += cells[i];
    others += any[i];
  }
  return own * others >= kExpectedMeetings * rows ||
         (own > 0 && others >= rows * (1 - 1 / kExpectedMeetings) && rows >= 2 * kExpectedMeetings);
}

/// Whether the rows' sums are constant, with gaps counted as 0 or with their rows left out.
bool has_constant_total(const DataView& x, const std::vector<Index>& columns) {
  Array total = Array::Zero(x.rows());
  Array whole = total;
  double variance = 0;
  for (const Index j : columns) {
    total += x.col(j).array().isNaN().select(0, x.col(j).array());
    whole += x.col(j).array();
    variance += square(describe(x.col(j).data(), x.rows()).spread);
  }
  const auto is_constant = [&](const Array& sums) {
    const Description found = describe(sums.data(), x.rows());
    return found.count >= kFewestRows && square(found.spread) < kExactVariance * variance;
  };
  return is_constant(total) || is_constant(whole);
}

/// Some complete rows of these columns, each centred and of length 1. `length` gets what that took.
Matrix complete_rows(const DataView& x, const std::vector<Index>& columns, Array& length) {
  Matrix out(std::min(x.rows(), kMostRows), columns.size());
  Index kept = 0;
  for (Index i = 0; i < x.rows() && kept < out.rows(); ++i) {
    for (Index c = 0; c < out.cols(); ++c) out(kept, c) = x(i, columns[c]);
    kept += out.row(kept).hasNaN() ? 0 : 1;
  }
  out.conservativeResize(kept, Eigen::NoChange);
  length.resize(out.cols());
  for (Index c = 0; c < out.cols() && kept > 0; ++c) {
    out.col(c).array() -= out.col(c).mean();
    length[c] = out.col(c).stableNorm();
    if (length[c] > 0) out.col(c) /= length[c];
  }
  return out;
}

}  // namespace

// A factor's dummies mostly stand side by side, so the latest set is tried first.
std::vector<std::vector<Index>> dummy_sets(const DataView& x, const std::vector<Index>& binary) {
  std::vector<DummySet> sets;
  for (const Index j : binary) {
    if (((x.col(j).array() > 0) && (x.col(j).array() < 1)).any()) continue;
    const auto last =
        sets.rbegin() + std::min<Index>(kMostColumnsSearched, sets.end() - sets.begin());
    const auto found = std::find_if(sets.rbegin(), last, [&](const DummySet& set) {
      return excludes(set.any, x.col(j).data());
    });
    if (found == last) {
      sets.push_back({{j}, x.col(j)});
    } else {
      found->columns.push_back(j);
      found->any =
          (found->any == 1 || x.col(j).array() == 1).select(1, found->any + x.col(j).array());
    }
  }
  std::vector<std::vector<Index>> out;
  for (DummySet& set : sets) {
    if (set.columns.size() > 1) out.push_back(std::move(set.columns));
  }
  return out;
}

// The projector on the correlation matrix's null space has a block v v' for each separate sum.
Matrix exact_sums(const DataView& x, const std::vector<Index>& columns) {
  const auto d = static_cast<Index>(columns.size());
  Matrix out(x.cols(), 0);
  const auto add_sum = [&](const Array& factor) {
    out.conservativeResizeLike(Matrix::Zero(x.cols(), out.cols() + 1));
    for (Index c = 0; c < d; ++c) out(columns[c], out.cols() - 1) = factor[c];
  };
  Array length;
  if (const Matrix rows = d > kMostColumnsSearched ? Matrix() : complete_rows(x, columns, length);
      d > 1 && rows.rows() >= d + kSpareRows) {
    const Eigenpairs pairs = symmetric_eigen(cross_product(rows, rows));
    const auto null = pairs.vectors.rightCols((pairs.values.array() < kExactVariance).count());
    const Matrix projector = product(null, null.transpose());
    for (Index c = 0; c < d; ++c) {
      const Array part = projector.col(c) / std::sqrt(projector(c, c) + 1e-300);
      const Array kept = (part.abs() > kLeastPart * part[c]).select(part, 0);
      const bool leads = std::max_element(part.data(), part.data() + d) == &part[c];
      // In a block of rank 1 the diagonal is v^2. Smooth spectra have a null space that is none.
      const bool is_apart =
          std::abs((kept > 0).select(projector.diagonal().array(), 0).sum() - 1) < kLeastPart;
      const bool is_new = out.cols() == 0 || out.row(columns[c]).sum() == 0;
      if (leads && is_apart && is_new && kept.minCoeff() >= 0 && (kept > 0).count() > 1)
        add_sum(kept / length.max(1e-300));
    }
  }
  if (out.cols() <= 1 && d > 1 && has_constant_total(x, columns)) {
    out.resize(x.cols(), 0);
    add_sum(Array::Ones(d));
  }
  return out;
}

// Dividing by a total moves proportions along their means. Subtracting a mean moves log-ratios
// evenly.
Matrix release_sums(const DataView& x, const Matrix& sums, std::uint64_t key) {
  Matrix out = x;
  Stream stream(key);
  // A row's part in the component must not depend on where the row stands.
  const std::vector<Index> place =
      sorted_places(x.array().isNaN().select(0, x.array().square()).rowwise().sum());
  for (Index s = 0; s < sums.cols(); ++s) {
    Array mean = Array::Zero(x.cols());
    Array even = mean;
    double variance = 0;
    bool is_positive = true;
    for (Index j = 0; j < x.cols(); ++j) {
      if (sums(j, s) == 0) continue;
      const Description column = describe(x.col(j).data(), x.rows());
      mean[j] = column.mean;
      even[j] = 1 / sums(j, s);
      variance += square(column.spread);
      is_positive = is_positive && column.low >= 0;
    }
    const Vector along =
        (is_positive ? mean : even).matrix().normalized() * 2 * std::sqrt(variance);
    Vector scores(x.rows());
    for (Index i = 0; i < x.rows(); ++i) scores[i] = stream.normal();
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) out(i, j) += along[j] * scores[place[i]];
    }
  }
  return out;
}

}  // namespace hetpca
