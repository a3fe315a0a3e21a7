#ifndef HETPCA_CORE_DATA_LINES_H
#define HETPCA_CORE_DATA_LINES_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/types.h"

namespace hetpca {

/// A line is a row or a column. Most of the fit treats the two alike.
enum Side { kRows, kColumns };

constexpr std::array<Side, 2> kSides{kRows, kColumns};

constexpr Side other(Side side) { return side == kRows ? kColumns : kRows; }

/// Row numbers, from 0.
using Rows = std::vector<int>;

/// The longer side is cut into strips of this many lines.
constexpr Index kStrip = 256;

inline Range strip_of(Index lines, Index strip) {
  return {strip * kStrip, std::min(kStrip, lines - strip * kStrip)};
}

/// Kernels take eight lines at a time, so whatever has one entry per line is padded to that.
constexpr Index padded(Index lines) { return round_up(lines, 8); }

inline Array pad(const Array& values, double filler) {
  Array out = Array::Constant(padded(values.size()), filler);
  out.head(values.size()) = values;
  return out;
}

inline Matrix padded_rows(const Eigen::Ref<const Matrix>& x) {
  Matrix out = Matrix::Zero(padded(x.rows()), x.cols());
  out.topRows(x.rows()) = x;
  return out;
}

/// The entries of `all` at these `lines`. An empty vector stays empty.
template <class Value, class Lines>
std::vector<Value> pick(const std::vector<Value>& all, const Lines& lines) {
  std::vector<Value> out(all.empty() ? 0 : lines.size());
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = all[lines[i]];
  return out;
}

}  // namespace hetpca

#endif
