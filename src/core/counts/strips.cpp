#include "core/counts/strips.h"

namespace hetpca {

CountStrips::CountStrips(const Table& table, const std::vector<Index>& columns, Team& team)
    : rows_(table.rows()),
      columns_(static_cast<Index>(columns.size())),
      strips_(divide_up(rows_, kAbreast)) {
  team.for_each(divide_up(rows_, kStrip), [&](Index item, int /*worker*/) {
    team.monitor().check();
    const Range rows = strip_of(rows_, item);
    std::vector<Cell>* lists = &strips_[rows.first / kAbreast];
    double scratch[kStrip];
    for (Index j = 0; j < columns_; ++j) {
      const double* cells = table.read(columns[j], rows, scratch);
      for (Index first = 0; first < rows.count; first += kAbreast) {
        Cell found[kAbreast];
        Index kept = 0;
        for (Index i = 0; i < std::min(kAbreast, rows.count - first); ++i) {
          found[kept] = {static_cast<std::uint32_t>(j * kAbreast + i),
                         static_cast<float>(cells[first + i])};
          kept += cells[first + i] == 0 ? 0 : 1;
        }
        lists[first / kAbreast].insert(lists[first / kAbreast].end(), found, found + kept);
      }
    }
    for (Index s = 0; s < divide_up(rows.count, kAbreast); ++s) lists[s].shrink_to_fit();
  });
}

void CountStrips::unpack(Index strip, float* out) const {
  std::fill_n(out, columns_ * kAbreast, 0.0F);
  for (const Cell& cell : strips_[strip]) out[cell.place] = cell.value;
  const Index rows = rows_of(strip).count;
  for (Index j = 0; j < columns_ && rows < kAbreast; ++j) {
    std::fill_n(out + j * kAbreast + rows, kAbreast - rows, static_cast<float>(kNaN));
  }
}

}  // namespace hetpca
