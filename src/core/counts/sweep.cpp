#include "core/counts/sweep.h"

#include <numeric>
#include <optional>

#include "core/counts/strip.h"

namespace hetpca {
namespace {

/// Each piece has sums of its own to clear and add, so it gets this many strips if there are
/// enough, and the pieces' sums together have at most this many numbers.
constexpr Index kStripsPerPiece = 32;
constexpr Index kMostSweepPieces = 16;
constexpr Index kMostPieceSums = 20000000;

/// The shape alone fixes it, so threads cannot change the rounding.
Index pieces_for(Index strips, Index sums) {
  const Index affordable = std::min(strips / kStripsPerPiece, kMostPieceSums / (sums + 1));
  return std::min(strips, std::clamp<Index>(round_up(affordable, 2), 2, kMostSweepPieces));
}

}  // namespace

SweepSums run_sweep(const Sweep& sweep, const CountStrips& strips, Team& team) {
  const Index d = strips.columns();
  const SweepFields fields = sweep.fields();
  const std::vector<Index> parts = ColumnTotals::parts_of(sweep);
  const Index sums = std::accumulate(parts.begin(), parts.end(), Index{0});
  SweepSums out{Matrix(), Matrix::Zero(sums, sums > 0 ? d : 0)};
  if (sweep.task() != Sweep::Task::residuals) {
    out[kRows].resize(fields.rank + 4 + sweep.records[kColumns].cols() - fields.column_extra(),
                      strips.rows());
  }
  const ColumnRecords columns(sweep);
  const Index pieces = pieces_for(strips.count(), sums * d);
  std::vector<ColumnTotals> totals(pieces);
  std::vector<std::optional<Strip>> workers(team.size());
  team.for_each(pieces, [&](Index piece, int worker) {
    if (!workers[worker]) workers[worker].emplace(sweep, columns, strips);
    totals[piece] = ColumnTotals(sweep, d);
    for (Index s = strips.count() * piece / pieces; s < strips.count() * (piece + 1) / pieces;
         ++s) {
      team.monitor().check();
      workers[worker]->sweep(s, totals[piece], out[kRows]);
    }
  });
  team.for_each(divide_up(out[kColumns].cols(), kStrip), [&](Index s, int /*worker*/) {
    for (const ColumnTotals& piece : totals) piece.add_to(strip_of(d, s), out[kColumns]);
  });
  return out;
}

}  // namespace hetpca
