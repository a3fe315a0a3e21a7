#include "core/data/pattern.h"

#include <utility>

namespace hetpca {
namespace {

/// The pairs of this many evenly spaced lines show a design well enough.
constexpr Index kMostLinesCompared = 64;
/// Gaps at random leave next to no pair with half its expected overlap, and this many standard
/// deviations short of it.
constexpr double kShortfall = 3;
constexpr double kLeastShareApart = 0.02;

}  // namespace

void Pattern::set_counts(std::array<Array, 2> counts) {
  counts_ = std::move(counts);
  observed_ = counts_[kColumns].sum();
}

bool Pattern::has_planned_gaps() const {
  if (complete()) return false;
  const Side side = other(longer());
  std::vector<Index> lines(std::min(kMostLinesCompared, size(side)));
  const auto count = static_cast<Index>(lines.size());
  for (Index a = 0; a < count; ++a) lines[a] = a * size(side) / count;
  const Matrix shared = overlaps(lines);
  double apart = 0;
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      const double expected =
          counts(side)[lines[a]] * counts(side)[lines[b]] / static_cast<double>(size(longer()));
      const double lacking = expected - shared(a, b);
      if (lacking > expected / 2 && square(lacking) > square(kShortfall) * expected) ++apart;
    }
  }
  return apart > kLeastShareApart * static_cast<double>(count * (count - 1)) / 2;
}

FullPattern::FullPattern(const std::array<Index, 2>& shape) {
  set_counts({Array::Constant(shape[kRows], static_cast<double>(shape[kColumns])),
              Array::Constant(shape[kColumns], static_cast<double>(shape[kRows]))});
}

Matrix FullPattern::overlaps(const std::vector<Index>& lines) const {
  const auto count = static_cast<Index>(lines.size());
  return Matrix::Constant(count, count, static_cast<double>(size(longer())));
}

}  // namespace hetpca
