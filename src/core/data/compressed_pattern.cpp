#include "core/data/compressed_pattern.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace hetpca {
namespace {

class CompressedPattern : public Pattern {
 public:
  CompressedPattern(Compressed x, Unlisted unlisted, std::vector<Index> columns)
      : x_(std::move(x)), marks_gaps_(unlisted == Unlisted::zeros), columns_(std::move(columns)) {
    std::array<Array, 2> counts{Array::Zero(x_.size(kRows)),
                                Array::Zero(static_cast<Index>(columns_.size()))};
    for_each_marked([&](Index i, Index j) {
      ++counts[kRows][i];
      ++counts[kColumns][j];
    });
    for (const Side side : kSides) {
      if (marks_gaps_)
        counts[side] = static_cast<double>(counts[other(side)].size()) - counts[side];
    }
    set_counts(std::move(counts));
  }

  // Union-find. A table whose zeros are observed is taken to be in one piece.
  std::vector<Index> blocks() const override {
    if (marks_gaps_) return {size(kColumns)};
    std::vector<Index> parent(size(kColumns));
    std::iota(parent.begin(), parent.end(), 0);
    const auto root = [&](Index j) {
      while (parent[j] != j) j = parent[j] = parent[parent[j]];
      return j;
    };
    std::vector<Index> first(size(kRows), -1);
    for_each_marked([&](Index i, Index j) {
      if (first[i] < 0) first[i] = j;
      const Index earlier = root(first[i]);
      parent[root(j)] = earlier;
    });
    std::vector<Index> found(size(kColumns));
    for (Index j = 0; j < size(kColumns); ++j) ++found[root(j)];
    found.erase(std::remove(found.begin(), found.end(), 0), found.end());
    return found;
  }

 private:
  /// Visits the gaps or the observed cells, whichever are listed.
  template <class Visit>
  void for_each_marked(const Visit& visit) const {
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (marks_gaps_ && !x_.may_list_gaps(columns_[j])) continue;
      x_.for_each(columns_[j], [&](Index i, double value) {
        if (std::isnan(value) == marks_gaps_) visit(i, static_cast<Index>(j));
      });
    }
  }

  Matrix overlaps(const std::vector<Index>& lines) const override {
    const Side side = other(longer());
    const auto count = static_cast<Index>(lines.size());
    std::vector<std::uint64_t> bit(size(side));
    for (Index a = 0; a < count; ++a) bit[lines[a]] = std::uint64_t{1} << a;
    std::vector<std::uint64_t> met(size(longer()));
    for_each_marked(
        [&](Index i, Index j) { met[side == kRows ? j : i] |= bit[side == kRows ? i : j]; });
    Matrix both = Matrix::Zero(count, count);
    for (std::uint64_t word : met) {
      for (; word != 0; word &= word - 1) {
        for (std::uint64_t later = word; later != 0; later &= later - 1) {
          ++both(__builtin_ctzll(later), __builtin_ctzll(word));
        }
      }
    }
    if (!marks_gaps_) return both;
    return Matrix::NullaryExpr(count, count, [&](Index a, Index b) {
      return static_cast<double>(size(longer())) - both(a, a) - both(b, b) + both(a, b);
    });
  }

  Compressed x_;
  bool marks_gaps_;
  std::vector<Index> columns_;
};

}  // namespace

std::shared_ptr<const Pattern> compressed_pattern(const Compressed& x, Unlisted unlisted,
                                                  const std::vector<Index>& columns) {
  return std::make_shared<CompressedPattern>(x, unlisted, columns);
}

}  // namespace hetpca
