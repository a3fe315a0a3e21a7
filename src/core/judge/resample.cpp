#include "core/judge/resample.h"

#include <map>
#include <utility>

#include "core/random/stream.h"

namespace hetpca {
namespace {

using Rows = std::vector<Index>;

/// A group of one row could not vary, so all such rows are resampled together.
std::vector<Rows> rows_by_group(Index n, const std::vector<int>& group) {
  std::map<int, Rows> found;
  for (Index i = 0; i < n; ++i) found[group.empty() ? 0 : group[i]].push_back(i);
  std::vector<Rows> strata(1);
  for (auto& [label, rows] : found) {
    if (rows.size() == 1) {
      strata[0].push_back(rows[0]);
    } else {
      strata.push_back(std::move(rows));
    }
  }
  return strata;
}

Rows draw_with_replacement(const std::vector<Rows>& strata, Stream& stream) {
  Rows drawn;
  for (const Rows& rows : strata) {
    const auto size = static_cast<Index>(rows.size());
    for (Index i = 0; i < size; ++i) drawn.push_back(rows[stream.below(size)]);
  }
  return drawn;
}

/// Deals each group's shuffled rows to the halves in turn.
std::array<Rows, 2> split_in_half(std::vector<Rows> strata, Stream& stream) {
  std::array<Rows, 2> halves;
  std::size_t dealt = 0;
  for (Rows& rows : strata) {
    for (auto left = static_cast<Index>(rows.size()); left > 0; --left) {
      std::swap(rows[stream.below(left)], rows[left - 1]);
      halves[dealt++ % 2].push_back(rows[left - 1]);
    }
  }
  return halves;
}

Matrix refit(const DataView& x, Rows rows, FitOptions options, std::vector<double>& store,
             Monitor& monitor) {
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
  Agreements out;
  out.bootstrap.resize(replicates.count, cells);
  out.halves.resize(replicates.count, cells);
  const std::vector<Rows> strata = rows_by_group(x.rows(), options.noise.group);
  std::vector<std::vector<double>> stores(team.size());
  team.for_each(replicates.count, [&](Index r, int worker) {
    const auto axes = [&](const Rows& rows) {
      return refit(x, rows, options, stores[worker], team.monitor());
    };
    Stream stream(key, replicates.first + r, 1);
    out.bootstrap.row(r) = squared_cosines(rotation, axes(draw_with_replacement(strata, stream)));
    const std::array<Rows, 2> halves = split_in_half(strata, stream);
    out.halves.row(r) = squared_cosines(axes(halves[0]), axes(halves[1]));
    team.monitor().advance();
  });
  return out;
}

}  // namespace hetpca
