#include "core/judge/resample.h"

#include <map>
#include <utility>

#include "core/random/stream.h"

namespace hetpca {
namespace {

using Rows = std::vector<Index>;
/// Rows, group by group.
using Strata = std::vector<Rows>;

/// A group of one row cannot be split, so all such rows are split together.
Strata rows_by_group(Index n, const std::vector<int>& group) {
  std::map<int, Rows> found;
  for (Index i = 0; i < n; ++i) found[group.empty() ? 0 : group[i]].push_back(i);
  Strata strata(1);
  for (auto& [label, rows] : found) {
    if (rows.size() == 1) {
      strata[0].push_back(rows[0]);
    } else {
      strata.push_back(std::move(rows));
    }
  }
  return strata;
}

/// Deals each group's shuffled rows to the halves in turn.
std::array<Strata, 2> split_in_half(Strata strata, Stream& stream) {
  std::array<Strata, 2> halves{Strata(strata.size()), Strata(strata.size())};
  std::size_t dealt = 0;
  for (std::size_t s = 0; s < strata.size(); ++s) {
    Rows& rows = strata[s];
    for (auto left = static_cast<Index>(rows.size()); left > 0; --left) {
      std::swap(rows[stream.below(left)], rows[left - 1]);
      halves[dealt++ % 2][s].push_back(rows[left - 1]);
    }
  }
  return halves;
}

Matrix refit(const DataView& x, const Strata& strata, FitOptions options,
             std::vector<double>& store, Monitor& monitor) {
  Rows rows;
  for (const Rows& some : strata) rows.insert(rows.end(), some.begin(), some.end());
  if (rows.empty()) return Matrix::Zero(x.cols(), options.rank);
  std::sort(rows.begin(), rows.end());
  const auto n = static_cast<Index>(rows.size());
  store.resize(n * x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < n; ++i) store[j * n + i] = x(rows[i], j);
  }
  if (!options.noise.group.empty()) {
    std::vector<int> group(n);
    for (Index i = 0; i < n; ++i) group[i] = options.noise.group[rows[i]];
    options.noise.group = std::move(group);
  }
  Team alone(1, monitor);
  return fit_axes(DataView(store.data(), n, x.cols()), options, alone).vectors;
}

Eigen::RowVectorXd squared_cosines(const Matrix& a, const Matrix& b) {
  const Matrix cosines = cross_product(a, b);
  return Eigen::Map<const Eigen::RowVectorXd>(cosines.data(), cosines.size()).cwiseAbs2();
}

}  // namespace

Agreements resample(const DataView& x, const Matrix& rotation, const FitOptions& options,
                    std::uint64_t key, Range replicates, Team& team) {
  const Index cells = rotation.cols() * rotation.cols();
  const Matrix blank = Matrix::Zero(replicates.count, cells);
  Agreements out{blank, blank, blank};
  const Strata strata = rows_by_group(x.rows(), options.noise.group);
  std::vector<std::vector<double>> stores(team.size());
  team.for_each(replicates.count, [&](Index r, int worker) {
    const auto axes = [&](const Strata& part) {
      return refit(x, part, options, stores[worker], team.monitor());
    };
    Stream stream(key, replicates.first + r, 1);
    const std::array<Strata, 2> halves = split_in_half(strata, stream);
    const std::array<Strata, 2> quarters = split_in_half(halves[0], stream);
    const Matrix half = axes(halves[0]);
    out.whole.row(r) = squared_cosines(rotation, half);
    out.halves.row(r) = squared_cosines(half, axes(halves[1]));
    out.quarters.row(r) = squared_cosines(axes(quarters[0]), axes(quarters[1]));
    team.monitor().advance();
  });
  return out;
}

}  // namespace hetpca
