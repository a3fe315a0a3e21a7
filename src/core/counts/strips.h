#ifndef HETPCA_CORE_COUNTS_STRIPS_H
#define HETPCA_CORE_COUNTS_STRIPS_H

#include "core/data/table.h"
#include "core/parallel/team.h"

namespace hetpca {

/// The rows that are worked on together, side by side in the vector registers.
constexpr Index kAbreast = 32;

/// The cells of a table that are not 0, gaps included, listed for each kAbreast rows.
class CountStrips {
 public:
  CountStrips(const Table& table, const std::vector<Index>& columns, Team& team);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index count() const { return static_cast<Index>(strips_.size()); }
  Range rows_of(Index strip) const {
    return {strip * kAbreast, std::min(kAbreast, rows_ - strip * kAbreast)};
  }
  /// Writes kAbreast floats for each column, with gaps for the rows beyond the last.
  void unpack(Index strip, float* out) const;

 private:
  struct Cell {
    std::uint32_t place;
    float value;
  };

  Index rows_, columns_;
  std::vector<std::vector<Cell>> strips_;
};

}  // namespace hetpca

#endif
