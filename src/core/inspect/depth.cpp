#include "core/inspect/depth.h"

#include <boost/random/binomial_distribution.hpp>
#include <cmath>

#include "core/random/stream.h"

namespace hetpca {

Matrix small_counts(const Source& source, const std::vector<Index>& columns) {
  Matrix out = Matrix::Zero(static_cast<Index>(columns.size()), 5);
  for (Index c = 0; c < out.rows(); ++c) {
    for (const double value : source.values(columns[c])) {
      out(c, 0) += value == std::floor(value) ? 0 : 1;
      out(c, 1) += value == 0 ? 1 : 0;
      out(c, 2) += value == 1 ? 1 : 0;
      if (value > 10) ++out(c, value / 2 == std::floor(value / 2) ? 3 : 4);
    }
  }
  return out;
}

Matrix row_floors(const Source& source, const std::vector<Index>& columns) {
  struct Lowest {
    double level[3] = {kInfinity, kInfinity, kInfinity}, ties[3] = {}, count = 0, sum = 0;

    void add(double value) {
      if (std::isnan(value)) return;
      ++count;
      sum += value;
      if (value > level[2]) return;
      const int place = value <= level[0] ? 0 : value <= level[1] ? 1 : 2;
      if (value < level[place]) {
        std::copy_backward(level + place, level + 2, level + 3);
        std::copy_backward(ties + place, ties + 2, ties + 3);
        level[place] = value;
        ties[place] = 0;
      }
      ++ties[place];
    }
  };
  const Table table = source.table();
  std::vector<Lowest> rows(table.rows());
  std::vector<double> scratch(table.rows());
  for (const Index j : columns) {
    const double* cells = table.read(j, {0, table.rows()}, scratch.data());
    for (Index i = 0; i < table.rows(); ++i) rows[i].add(cells[i]);
  }
  Matrix out(table.rows(), 6);
  for (Index i = 0; i < table.rows(); ++i) {
    const Lowest& row = rows[i];
    out.row(i) << row.level[0], row.level[1], row.level[2], row.ties[0] / row.count,
        row.ties[1] / row.count, row.sum / row.count;
  }
  return out;
}

// An estimated count's fraction is kept whole, or not at all.
void thin_counts(const double* counts, Index size, double share, std::uint64_t key, double* out) {
  Stream stream(key);
  Engine engine{stream};
  for (Index at = 0; at < size; ++at) {
    out[at] = counts[at];
    if (!(counts[at] > 0)) continue;
    const double whole = std::floor(counts[at]);
    boost::random::binomial_distribution<std::int64_t> kept(static_cast<std::int64_t>(whole),
                                                            share);
    out[at] =
        (stream.uniform() < share ? counts[at] - whole : 0) + static_cast<double>(kept(engine));
  }
}

}  // namespace hetpca
