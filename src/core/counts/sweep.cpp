#include "core/counts/sweep.h"

#include <numeric>
#include <optional>
#include <stdexcept>

#include "core/counts/batch.h"

namespace hetpca {
namespace {

/// A piece is a range of batches with its own column sums. Aim for this many batches in each, for
/// at most this many pieces, and for about this many numbers in all their sums.
constexpr Index kBatchesPerPiece = 32, kMostSweepPieces = 16, kMostPieceSums = 20000000;

/// Even, for two threads, and set by the shape alone, so that threads cannot change the rounding.
Index pieces_for(Index batches, Index sums) {
  const Index affordable = std::min(batches / kBatchesPerPiece, kMostPieceSums / (sums + 1));
  return std::min(batches, std::clamp<Index>(round_up(affordable, 2), 2, kMostSweepPieces));
}

/// Calls visit(name, setting) for each of a sweep's settings.
template <class AnySweep, class Visit>
void for_each_setting(AnySweep& sweep, const Visit& visit) {
  visit("purpose", sweep.purpose);
  visit("rank", sweep.fields.rank);
  visit("design", sweep.fields.design);
  visit("fits_depth", sweep.fits_depth);
  visit("is_robust", sweep.is_robust);
  visit("squared_residual_cap", sweep.squared_residual_cap);
  visit("steps", sweep.steps);
  visit("resets_depth", sweep.resets_depth);
  visit("wants_density", sweep.wants_density);
  visit("flip_key", sweep.flip_key);
}

const TaskKind kSweep("sweep", [](const BlockTask& task, Cells& block) {
  Sweep sweep;
  for_each_setting(sweep, [&](const char* name, auto& setting) {
    setting = static_cast<std::decay_t<decltype(setting)>>(task.input.number(name));
  });
  sweep.basis_and_scales = task.input.shared.at("basis_and_scales");
  for (const Side side : kSides) sweep.records[side] = task.input.by_line[side].at("records");
  SweepSums sums = run_sweep(sweep, Nonzeros(block), block.team());
  TaskData out;
  for (const Side side : kSides) out.by_line[side]["sums"] = std::move(sums[side]);
  return out;
});

}  // namespace

SweepSums sweep_file(const Sweep& sweep, Cells cells) {
  if (!cells.holds_whole_rows()) throw std::logic_error("counts are read by whole rows");
  BlockTask task{&kSweep, {{{"basis_and_scales", sweep.basis_and_scales}}}};
  for_each_setting(sweep, [&](const char* name, auto setting) {
    task.input.shared[name] = number_field(static_cast<double>(setting));
  });
  for (const Side side : kSides) task.input.by_line[side]["records"] = sweep.records[side];
  TaskData found = cells.run(std::move(task));
  return {std::move(found.by_line[kRows]["sums"]), std::move(found.by_line[kColumns]["sums"])};
}

SweepSums run_sweep(const Sweep& sweep, const Nonzeros& batches, Team& team) {
  const Index d = batches.columns();
  const RecordFields fields = sweep.fields;
  const std::vector<Index> widths = ColumnTotals::parts_of(sweep);
  const Index per_column = std::accumulate(widths.begin(), widths.end(), Index{0});
  SweepSums out{Matrix(), Matrix::Zero(per_column, per_column > 0 ? d : 0)};
  if (sweep.purpose != Sweep::Purpose::residuals) {
    // (o, z), the information, the sum of w, the log density, and one sum for each extra vector.
    out[kRows].resize(fields.rank + 4 + sweep.records[kColumns].cols() - fields.column_extra(),
                      batches.rows());
  }
  const ColumnRecords columns(sweep);
  const Index pieces = pieces_for(batches.count(), per_column * d);
  std::vector<ColumnTotals> totals(pieces);
  std::vector<std::optional<RowBatch>> workers(team.size());
  team.for_each(pieces, [&](Index piece, int worker) {
    if (!workers[worker]) workers[worker].emplace(sweep, columns, batches);
    totals[piece] = ColumnTotals(sweep, d);
    for (Index s = batches.count() * piece / pieces; s < batches.count() * (piece + 1) / pieces;
         ++s) {
      team.monitor().check();
      workers[worker]->sweep(s, totals[piece], out[kRows]);
    }
  });
  team.for_ranges(out[kColumns].cols(), kStrip, [&](Range some, int /*worker*/) {
    for (const ColumnTotals& piece : totals) piece.add_to(some, out[kColumns]);
  });
  return out;
}

}  // namespace hetpca
