#include "core/data/listing.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// The lines are scattered, so the record of one this far ahead is fetched.
constexpr Index kLinesAhead = 8;

/// Part of each record: where it starts in the table and the sums, and the records' width.
struct Panel {
  const double* table;
  double* sums;
  Index width;
};

/// `Doubles` numbers of a line of the shorter side, held in registers while its cells pass.
template <int Doubles, bool ForStrip>
struct LineRecord {
  static constexpr int kVectors = Doubles / 4;

  HETPCA_INLINE LineRecord(const Panel& panel, Index line, Index ahead) {
    const double* records = ForStrip ? panel.table : panel.sums;
    HETPCA_UNROLL
    for (Index at = 0; at < Doubles; at += 8)
      __builtin_prefetch(records + ahead * panel.width + at);
    HETPCA_UNROLL
    for (Index v = 0; v < kVectors; ++v) held[v] = *lanes(records + line * panel.width + 4 * v);
  }

  HETPCA_INLINE void meet(const Panel& panel, Index place, double x) {
    HETPCA_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      if constexpr (ForStrip) {
        *lanes(panel.sums + place * panel.width + 4 * v) += x * held[v];
      } else {
        held[v] += x * *lanes(panel.table + place * panel.width + 4 * v);
      }
    }
  }

  HETPCA_INLINE void leave(const Panel& panel, Index line) const {
    if constexpr (ForStrip) return;
    HETPCA_UNROLL
    for (Index v = 0; v < kVectors; ++v) *lanes(panel.sums + line * panel.width + 4 * v) = held[v];
  }

  Double4 held[kVectors + 1];
};

/// One pass over the cells, for `Marks` numbers that they count and `Values` that they scale.
template <int Marks, int Values, bool Squared, bool ForStrip>
HETPCA_INLINE void add_lines(const StripList& list, Range lines, const double* value, Panel marks,
                             Panel values) {
  const int* line = list.line.data();
  const std::uint32_t* start = list.start.data();
  const std::uint8_t* place = list.place.data();
  const auto count = static_cast<Index>(list.line.size());
  for (Index l = lines.first, cell = start[l]; l < lines.end(); ++l) {
    const Index own = line[l];
    const Index ahead = line[std::min(l + kLinesAhead, count - 1)];
    LineRecord<Marks, ForStrip> counted(marks, own, ahead);
    LineRecord<Values, ForStrip> scaled(values, own, ahead);
    for (const Index end = start[l + 1]; cell < end; ++cell) {
      const Index at = place[cell];
      const double x = value[cell];
      counted.meet(marks, at, 1);
      scaled.meet(values, at, Squared ? x * x : x);
    }
    counted.leave(marks, own);
    scaled.leave(values, own);
  }
}

template <bool ForStrip>
void add_panels(const StripList& list, Range lines, const double* value, const Records& table,
                const Records& sums) {
  const auto panel = [&](Power power, Index at) {
    at = std::min(at, table.width[power]);
    return Panel{table.part[power] + at, sums.part[power] + at, table.width[power]};
  };
  const auto vectors = [&](Power power, Index at, Index most) {
    return static_cast<int>(std::clamp<Index>((table.width[power] - at) / 4, 0, most));
  };
  const auto add = [&](auto marks, Index m, auto values, Index v) {
    constexpr int kCounted = 4 * decltype(marks)::value;
    constexpr int kScaled = 4 * decltype(values)::value;
    vectorised([&] {
      add_lines<kCounted, kScaled, false, ForStrip>(list, lines, value, panel(kMarks, m),
                                                    panel(kValues, v));
    });
  };
  Index v = 0;
  for (Index m = 0; m < table.width[kMarks]; m += 24, v += 8) {
    with_constant<1, 6>(vectors(kMarks, m, 6), [&](auto marks) {
      with_constant<0, 2>(vectors(kValues, v, 2), [&](auto values) { add(marks, m, values, v); });
    });
  }
  for (; v < table.width[kValues]; v += 32) {
    with_constant<1, 8>(vectors(kValues, v, 8),
                        [&](auto values) { add(std::integral_constant<int, 0>(), 0, values, v); });
  }
  for (Index at = 0; at < table.width[kSquares]; at += 4) {
    vectorised([&] {
      add_lines<0, 4, true, ForStrip>(list, lines, value, panel(kMarks, 0), panel(kSquares, at));
    });
  }
}

}  // namespace

void add_listed(const StripList& list, Index band, const double* values, bool for_strip,
                const Records& table, const Records& sums) {
  const Range lines{list.band[band], list.band[band + 1] - list.band[band]};
  (for_strip ? add_panels<true> : add_panels<false>)(list, lines, values, table, sums);
}

}  // namespace hetpca
