#ifndef HETPCA_CORE_DATA_RECORDS_H
#define HETPCA_CORE_DATA_RECORDS_H

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "core/types.h"

namespace hetpca {

/// The power of the data that a part of a record is multiplied by: 0, 1 or 2.
enum Power { kMarks, kValues, kSquares };

constexpr std::array<Power, 3> kPowers{kMarks, kValues, kSquares};

/// Numbers per line in each part.
using Widths = std::array<Index, 3>;

/// A view of one record per line. Widths are multiples of 4, and lines are padded to a multiple
/// of 8, so that kernels need no ragged edges.
struct Records {
  std::array<double*, 3> part;
  Widths width;

  double* at(Power power, Index line) const { return part[power] + line * width[power]; }
  /// One column per line.
  Eigen::Map<Matrix> matrix(Power power, Index lines) const {
    return {part[power], width[power], lines};
  }
  Records from(Index line) const {
    return {{at(kMarks, line), at(kValues, line), at(kSquares, line)}, width};
  }
  /// To and from a table with one column per line, whose parts lie one below the other.
  void copy_to(Eigen::Ref<Matrix> table) const {
    for (const Power p : kPowers) table.middleRows(above(p), width[p]) = matrix(p, table.cols());
  }
  void copy_from(const Eigen::Ref<const Matrix>& table) const {
    for (const Power p : kPowers) matrix(p, table.cols()) = table.middleRows(above(p), width[p]);
  }
  void copy_from(const Records& same_widths, Index lines) const {
    for (const Power p : kPowers) matrix(p, lines) = same_widths.matrix(p, lines);
  }
  /// One part, in the place of the values.
  Records as_values(Power power) const {
    return {{part[power], part[power], part[power]}, {0, width[power], 0}};
  }
  Index above(Power power) const { return std::accumulate(&width[0], &width[power], Index{0}); }
  void clear(Index lines) const {
    for (const Power p : kPowers) std::fill_n(part[p], round_up(lines, 8) * width[p], 0.0);
  }
};

/// Memory that starts on a cache line and is kept from one iteration to the next.
class Buffer {
 public:
  Buffer() = default;
  /// It is only scratch space, so a copy starts empty.
  Buffer(const Buffer& /*other*/) {}
  Buffer& operator=(const Buffer& /*other*/) { return *this; }

  double* doubles(Index count) {
    if (static_cast<Index>(store_.size()) < count + 8) store_.resize(count + 8);
    void* start = store_.data();
    std::size_t room = store_.size() * sizeof(double);
    return static_cast<double*>(std::align(64, count * sizeof(double), start, room));
  }

  Records records(Index lines, Widths width) {
    lines = round_up(lines, 8);
    for (Index& w : width) w = round_up(w, 4);
    double* marks = doubles(lines * (width[kMarks] + width[kValues] + width[kSquares]));
    double* values = marks + lines * width[kMarks];
    return {{marks, values, values + lines * width[kValues]}, width};
  }

 private:
  std::vector<double> store_;
};

}  // namespace hetpca

#endif
