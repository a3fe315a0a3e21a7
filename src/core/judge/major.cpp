#include "core/judge/major.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/data/spectrum.h"
#include "core/fit/start.h"
#include "core/judge/flipping.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// The eigenvalues of large tables vary little, so shuffles are made until they hold this many
/// cells in all.
constexpr double kCellsShuffled = 5e5;
constexpr Index kFewestShuffles = 2;
constexpr Index kMostShuffles = 50;
/// A nearly empty row is scaled up as if it had this many times less than the usual variance.
constexpr double kMostEvening = 4;
constexpr LanczosLimits kHornLimits{0.02, 30};

/// Each column's observed values, one column after another.
struct Pool {
  explicit Pool(const Cells& cells) : start(cells.size(kColumns) + 1) {
    cells.walk(1, [&](Index /*piece*/, const Run& run) {
      for (Index t = 0; t < run.count; ++t)
        start[run.column + 1] += std::isnan(run.values[t]) ? 0 : 1;
    });
    std::partial_sum(start.begin(), start.end(), start.begin());
    values.resize(start.back());
    std::vector<Index> next = start;
    cells.walk(1, [&](Index /*piece*/, const Run& run) {
      for (Index t = 0; t < run.count; ++t) {
        if (!std::isnan(run.values[t]))
          values[next[run.column]++] = static_cast<float>(run.values[t]);
      }
    });
  }

  std::vector<Index> start;
  std::vector<float> values;
};

/// Deals each column's values to its observed cells at random. `cells` must be on one thread.
Cells shuffled(const Cells& cells, Pool pool, Stream stream) {
  std::vector<Index> next = pool.start;
  return cells.stored([&](const Run& run) {
    Index& at = next[run.column];
    for (Index t = 0; t < run.count; ++t) {
      if (std::isnan(run.values[t])) continue;
      std::swap(pool.values[at], pool.values[at + stream.below(pool.start[run.column + 1] - at)]);
      run.values[t] = pool.values[at++];
    }
  });
}

/// Cells that cannot be copied cannot be shuffled. Evening out the rows and flipping signs also
/// leaves nothing but the columns' variances.
Cells evened_rows(Cells& cells) {
  const Array level = (cells.squares(kRows) / cells.pattern().counts(kRows)).max(1e-100);
  const Array factor = (level.mean() / level.max(level.mean() / kMostEvening)).sqrt();
  return flippable(cells).mapped(scaling(pad(factor, 0), Array::Ones(cells.size(kColumns))));
}

}  // namespace

Index count_major(Problem& problem, Index rank, std::uint64_t key) {
  if (rank == 0) return 0;
  Cells cells = problem.cells;
  if (problem.has_covariates() || problem.likelihood) {
    cells = problem.evened(residual_of(cells, fit_design(problem)));
  }
  const SpectrumRequest request{rank, 8, kHornLimits};
  const LineWeights weight = problem.line_weights();
  const auto wanted = static_cast<Index>(kCellsShuffled / cells.pattern().observed());
  Matrix null(rank, std::clamp(wanted, kFewestShuffles, kMostShuffles));
  const auto measure = [&](const auto& deal) {
    cells.run_tasks(null.cols(), [&](Index copy, Team& alone) {
      Cells dealt = deal(copy, alone);
      null.col(copy) = leading_spectrum(dealt, weight, request).values;
    });
  };
  if (cells.is_implicit()) {
    measure([&, even = evened_rows(cells), signs = Signs(cells, {})](Index copy, Team& alone) {
      return even.on(alone).mapped(signs.flipping(hashed_bits(key, copy, 2)));
    });
  } else {
    measure([&, pool = Pool(cells)](Index copy, Team& alone) {
      return shuffled(cells.on(alone), pool, Stream(key, copy, 2));
    });
  }
  const Vector excess = leading_spectrum(cells, weight, request).values - null.rowwise().mean();
  Index major = 0;
  while (major < rank && excess[major] > 0) ++major;
  return major;
}

}  // namespace hetpca
