#include "core/data/mask.h"
#include "core/numeric/vectors.h"

// The method of the Four Russians: tabulate the 16 subset sums of every four table rows, so that a
// line takes one look-up for four cells.
namespace hetpca {
namespace {

/// Records up to this wide gain nothing from having few gaps.
constexpr Index kNarrow = 48;
/// Table rows that are tabulated at a time. For four vectors of each, they fit the nearest cache.
constexpr Index kTabulated = 32;

/// Below this share of gaps it is faster to take them off the sum of all. That would cancel the
/// digits of a line that has less than the second share of its cells.
constexpr double kFewGaps = 0.08;
constexpr double kLeastSeen = 0.05;

/// Some of the numbers of each record.
struct MarkPanel {
  const double* table;
  double* sums;
  Index width;
};

template <class Wide, int Vectors>
using Subsets = typename Wide::Value[kTabulated / 4][16][Vectors];

template <class Wide, int Vectors>
HETPCA_INLINE void tabulate(const double* table, Index rows, Index width,
                            Subsets<Wide, Vectors>& subsets) {
  using Value = typename Wide::Value;
  for (Index group = 0; group < kTabulated / 4; ++group) {
    for (int v = 0; v < Vectors; ++v) {
      Value row[4] = {};
      if (group * 4 < rows) {
        HETPCA_UNROLL
        for (Index r = 0; r < 4; ++r)
          row[r] = *Wide::at(table + (group * 4 + r) * width + v * Wide::kCount);
      }
      const Value low[4] = {Value{}, row[0], row[1], row[0] + row[1]};
      const Value high[4] = {Value{}, row[2], row[3], row[2] + row[3]};
      HETPCA_UNROLL
      for (int h = 0; h < 4; ++h) {
        HETPCA_UNROLL
        for (int l = 0; l < 4; ++l) subsets[group][h * 4 + l][v] = high[h] + low[l];
      }
    }
  }
}

template <class Wide, int Vectors>
HETPCA_INLINE void add_marked(const Mask& mask, Side side, Range lines, Range across,
                              const MarkPanel panel) {
  alignas(64) Subsets<Wide, Vectors> subsets;
  for (Index c = 0; c < across.count; c += kTabulated) {
    const double* table = panel.table + c * panel.width;
    tabulate<Wide, Vectors>(table, across.count - c, panel.width, subsets);
    const std::uint64_t* words = mask.words(side, (across.first + c) / 64) + lines.first;
    const auto shift = static_cast<unsigned>(c % 64);
    for (Index line = 0; line < lines.count; ++line) {
      const std::uint64_t word = words[line] >> shift;
      double* out = panel.sums + line * panel.width;
      typename Wide::Value sum[Vectors];
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) sum[v] = *Wide::at(out + v * Wide::kCount);
      HETPCA_UNROLL
      for (unsigned group = 0; group < kTabulated / 4; ++group) {
        // The subset's place in bytes takes one shift and one mask.
        constexpr std::uint64_t kBytes = sizeof subsets[0][0];
        const auto* subset =
            reinterpret_cast<const double*>(reinterpret_cast<const char*>(subsets[group]) +
                                            (((word * kBytes) >> (4 * group)) & (15 * kBytes)));
        HETPCA_UNROLL
        for (int v = 0; v < Vectors; ++v) sum[v] += *Wide::at(subset + v * Wide::kCount);
      }
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) *Wide::at(out + v * Wide::kCount) = sum[v];
    }
  }
}

template <class Wide>
HETPCA_INLINE void add_mark_panels(const Mask& mask, Side side, Range lines, Range across,
                                   const Records& table, const Records& sums) {
  const Index width = table.width[kMarks];
  Index at = 0;
  const auto add = [&](auto wide, auto vectors) {
    for (const Index count = vectors() * wide.kCount; at + count <= width; at += count) {
      add_marked<decltype(wide), vectors()>(
          mask, side, lines, across, {table.part[kMarks] + at, sums.part[kMarks] + at, width});
    }
  };
  add(Wide(), std::integral_constant<int, 4>());
  add(Wide(), std::integral_constant<int, 2>());
  if constexpr (Wide::kCount > 4) add(Wide(), std::integral_constant<int, 1>());
  add(Lanes<4>(), std::integral_constant<int, 1>());
}

/// Each line gets the sum of the whole table, less the rows of its gaps.
template <class Wide>
HETPCA_INLINE void add_all_but_gaps(const Mask& mask, Side side, Range lines, Range across,
                                    const Records& table, const Records& sums) {
  const Index width = table.width[kMarks];
  Vector whole = Vector::Zero(width);
  for (Index c = 0; c < across.count; ++c) add_scaled(1, table.at(kMarks, c), whole.data(), width);
  std::vector<const double*> gaps(across.count);
  for (Index line = 0; line < lines.count; ++line) {
    Index count = 0;
    for (Index c = 0; c < across.count; c += 64) {
      std::uint64_t word = ~mask.words(side, (across.first + c) / 64)[lines.first + line];
      if (across.count - c < 64) word &= (std::uint64_t{1} << (across.count - c)) - 1;
      for (; word != 0; word &= word - 1)
        gaps[count++] = table.at(kMarks, c + __builtin_ctzll(word));
    }
    double* out = sums.at(kMarks, line);
    Index at = 0;
    const auto add = [&](auto wide, auto vectors) HETPCA_INLINE_LAMBDA {
      using Some = decltype(wide);
      constexpr int kVectors = decltype(vectors)::value;
      for (constexpr Index kStep = kVectors * Some::kCount; at + kStep <= width; at += kStep) {
        typename Some::Value sum[kVectors];
        HETPCA_UNROLL
        for (int v = 0; v < kVectors; ++v) sum[v] = *Some::at(&whole[at + v * Some::kCount]);
        for (Index g = 0; g < count; ++g) {
          HETPCA_UNROLL
          for (int v = 0; v < kVectors; ++v) sum[v] -= *Some::at(gaps[g] + at + v * Some::kCount);
        }
        HETPCA_UNROLL
        for (int v = 0; v < kVectors; ++v) *Some::at(out + at + v * Some::kCount) += sum[v];
      }
    };
    add(Wide(), std::integral_constant<int, 8>());
    add(Wide(), std::integral_constant<int, 2>());
    add(Lanes<4>(), std::integral_constant<int, 1>());
  }
}

}  // namespace

void add_marks(const Mask& mask, Side side, Range lines, Range across, const Records& table,
               const Records& sums) {
  const auto width = static_cast<double>(table.width[kMarks]);
  const double fewest = mask.counts(side).segment(lines.first, lines.count).minCoeff();
  if (width > kNarrow && mask.density() > 1 - kFewGaps &&
      fewest > kLeastSeen * static_cast<double>(mask.size(other(side)))) {
    vectorised_widely([&](auto wide) {
      add_all_but_gaps<decltype(wide)>(mask, side, lines, across, table, sums);
    });
    return;
  }
  vectorised_widely(
      [&](auto wide) { add_mark_panels<decltype(wide)>(mask, side, lines, across, table, sums); });
}

}  // namespace hetpca
