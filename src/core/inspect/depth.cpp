#include "core/inspect/depth.h"

#include <boost/random/binomial_distribution.hpp>
#include <cmath>

#include "core/random/stream.h"

namespace hetpca {

Matrix small_counts(const Source& source, const std::vector<Index>& columns, Team& team) {
  const Table table = source.table();
  const Array totals = source.row_totals(columns, team);
  std::vector<double> scratch(table.rows());
  Matrix out = Matrix::Zero(static_cast<Index>(columns.size()), 6);
  for (Index c = 0; c < out.rows(); ++c) {
    const Eigen::Map<const Array> x(table.read(columns[c], {0, table.rows()}, scratch.data()),
                                    table.rows());
    const auto is_even = x / 2 == (x / 2).floor();
    const auto is_counted = x >= 0 && totals > 0;
    const double share = is_counted.select(x, 0).sum() / is_counted.select(totals, 0).sum();
    const auto squares = is_counted.select((x - share * totals).square() / totals, 0);
    const auto count = [](const auto& holds) { return static_cast<double>(holds.count()); };
    out.row(c) << count(x > x.floor()), count(x == 0), count(x == 1), count(x > 10 && is_even),
        count(x > 10 && !is_even), squares.sum() / (share * (1 - share) * (count(is_counted) - 1));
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
        std::min(row.ties[0], row.ties[1]), row.sum / row.count;
  }
  return out;
}

// An estimated count's fraction is kept whole, or not at all.
void thin_counts(const double* counts, Index size, double share, std::uint64_t key, double* out) {
  Stream stream(key);
  BoostGenerator generator{stream};
  for (Index at = 0; at < size; ++at) {
    out[at] = counts[at];
    if (!(counts[at] > 0)) continue;
    const double whole = std::floor(counts[at]);
    boost::random::binomial_distribution<std::int64_t> kept(static_cast<std::int64_t>(whole),
                                                            share);
    out[at] =
        (stream.uniform() < share ? counts[at] - whole : 0) + static_cast<double>(kept(generator));
  }
}

}  // namespace hetpca
