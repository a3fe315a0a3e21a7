#include "core/counts/nonzeros.h"

namespace hetpca {

Nonzeros::Nonzeros(const Cells& cells)
    : rows_(cells.size(kRows)),
      columns_(cells.size(kColumns)),
      batches_(divide_up(rows_, kBatchRows)) {
  const auto list = [&](const Run& run) {
    for (Index first = 0; first < run.count; first += kBatchRows) {
      Cell found[kBatchRows];
      Index kept = 0;
      for (Index i = 0; i < std::min(kBatchRows, run.count - first); ++i) {
        found[kept] = {static_cast<std::uint32_t>(run.column * kBatchRows + i),
                       static_cast<float>(run.values[first + i])};
        kept += run.values[first + i] == 0 ? 0 : 1;
      }
      std::vector<Cell>& batch = batches_[(run.first + first) / kBatchRows];
      batch.insert(batch.end(), found, found + kept);
    }
  };
  cells.team().for_ranges(rows_, kStrip, [&](Range rows, int /*worker*/) {
    cells.walk(rows, {0, columns_}, list);
    for (Index i = rows.first; i < rows.end(); i += kBatchRows)
      batches_[i / kBatchRows].shrink_to_fit();
  });
}

void Nonzeros::unpack(Index batch, float* out) const {
  std::fill_n(out, columns_ * kBatchRows, 0.0F);
  for (const Cell& cell : batches_[batch]) out[cell.place] = cell.value;
  const Index rows = rows_of(batch).count;
  for (Index j = 0; j < columns_ && rows < kBatchRows; ++j) {
    std::fill_n(out + j * kBatchRows + rows, kBatchRows - rows, static_cast<float>(kNaN));
  }
}

}  // namespace hetpca
