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

template <int Vectors>
using Subsets = Double4[kTabulated / 4][16][Vectors];

template <int Vectors>
HETPCA_INLINE void tabulate(const double* table, Index rows, Index width,
                            Subsets<Vectors>& subsets) {
  for (Index group = 0; group < kTabulated / 4; ++group) {
    for (Index v = 0; v < Vectors; ++v) {
      Double4 row[4] = {};
      if (group * 4 < rows) {
        HETPCA_UNROLL
        for (Index r = 0; r < 4; ++r) row[r] = *lanes(table + (group * 4 + r) * width + 4 * v);
      }
      const Double4 low[4] = {Double4{}, row[0], row[1], row[0] + row[1]};
      const Double4 high[4] = {Double4{}, row[2], row[3], row[2] + row[3]};
      HETPCA_UNROLL
      for (int h = 0; h < 4; ++h) {
        HETPCA_UNROLL
        for (int l = 0; l < 4; ++l) subsets[group][h * 4 + l][v] = high[h] + low[l];
      }
    }
  }
}

template <int Vectors>
HETPCA_INLINE void add_marked(const Mask& mask, Side side, Range lines, Range across,
                              const MarkPanel panel) {
  alignas(64) Subsets<Vectors> subsets;
  for (Index c = 0; c < across.count; c += kTabulated) {
    const double* table = panel.table + c * panel.width;
    tabulate<Vectors>(table, across.count - c, panel.width, subsets);
    const std::uint64_t* words = mask.words(side, (across.first + c) / 64) + lines.first;
    const auto shift = static_cast<unsigned>(c % 64);
    for (Index line = 0; line < lines.count; ++line) {
      const std::uint64_t word = words[line] >> shift;
      double* out = panel.sums + line * panel.width;
      Double4 sum[Vectors];
      HETPCA_UNROLL
      for (Index v = 0; v < Vectors; ++v) sum[v] = *lanes(out + 4 * v);
      HETPCA_UNROLL
      for (unsigned group = 0; group < kTabulated / 4; ++group) {
        const Double4* subset = subsets[group][(word >> (4 * group)) & 15U];
        HETPCA_UNROLL
        for (Index v = 0; v < Vectors; ++v) sum[v] += subset[v];
      }
      HETPCA_UNROLL
      for (Index v = 0; v < Vectors; ++v) *lanes(out + 4 * v) = sum[v];
    }
  }
}

/// Each line gets the sum of the whole table, less the rows of its gaps.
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
    const auto add = [&](auto vectors) HETPCA_INLINE_LAMBDA {
      constexpr int kVectors = decltype(vectors)::value;
      for (constexpr Index kStep = Index{kVectors} * 4; at + kStep <= width; at += kStep) {
        Double4 sum[kVectors];
        HETPCA_UNROLL
        for (Index v = 0; v < kVectors; ++v) sum[v] = *lanes(&whole[at + 4 * v]);
        for (Index g = 0; g < count; ++g) {
          HETPCA_UNROLL
          for (Index v = 0; v < kVectors; ++v) sum[v] -= *lanes(gaps[g] + at + 4 * v);
        }
        HETPCA_UNROLL
        for (Index v = 0; v < kVectors; ++v) *lanes(out + at + 4 * v) += sum[v];
      }
    };
    add(std::integral_constant<int, 8>());
    add(std::integral_constant<int, 2>());
    add(std::integral_constant<int, 1>());
  }
}

}  // namespace

void add_marks(const Mask& mask, Side side, Range lines, Range across, const Records& table,
               const Records& sums) {
  const Index width = table.width[kMarks];
  const double fewest = mask.counts(side).segment(lines.first, lines.count).minCoeff();
  if (width > kNarrow && mask.density() > 1 - kFewGaps &&
      fewest > kLeastSeen * static_cast<double>(mask.size(other(side)))) {
    return vectorised([&] { add_all_but_gaps(mask, side, lines, across, table, sums); });
  }
  for (Index at = 0; at < width; at += 16) {
    const MarkPanel panel{table.part[kMarks] + at, sums.part[kMarks] + at, width};
    with_constant<1, 4>(static_cast<int>(std::min<Index>((width - at) / 4, 4)), [&](auto vectors) {
      vectorised([&] { add_marked<vectors()>(mask, side, lines, across, panel); });
    });
  }
}

}  // namespace hetpca
