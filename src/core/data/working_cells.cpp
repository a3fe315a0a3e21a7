#include "core/data/working_cells.h"

#include <utility>

#include "core/data/listing.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

typedef float Float4 __attribute__((vector_size(16), aligned(4), may_alias));

}  // namespace

void widen(const float* from, Index count, double* to) {
  vectorised([=] {
    for (Index i = 0; i < count; i += 4)
      *lanes(to + i) = __builtin_convertvector(*reinterpret_cast<const Float4*>(from + i), Double4);
  });
}

void narrow(const double* from, Index count, float* to) {
  vectorised([=] {
    for (Index i = 0; i < count; i += 4) {
      const Double4 value = *lanes(from + i);
      *reinterpret_cast<Float4*>(to + i) = __builtin_convertvector(value, Float4);
    }
  });
}

WorkingCells::WorkingCells(const Pattern& seen, Recipe recipe)
    : Pattern(seen), recipe_(std::move(recipe)) {}

WorkingCells::WorkingCells(const Layout& seen) : WorkingCells(seen.pattern(), nullptr) {
  if (seen.listing() != nullptr) {
    weights_.resize(static_cast<Index>(seen.listing()->count()), 1);
  } else if (seen.can_copy() && seen.passes() == nullptr) {
    weights_.resize(std::min(kRun, round_up(size(kRows), 8)),
                    divide_up(size(kRows), kRun) * size(kColumns));
  }
  values_->resizeLike(weights_);
}

void WorkingCells::write(const Run& run, const double* weights, const double* values) {
  if (!is_kept()) return;
  if (run.places == nullptr) {
    narrow(weights, run.padded(), weights_.data() + place(run.first, run.column));
    narrow(values, run.padded(), values_->data() + place(run.first, run.column));
    return;
  }
  for (Index t = 0; t < run.count; ++t) {
    weights_(run.places[t]) = static_cast<float>(weights[t]);
    (*values_)(run.places[t]) = static_cast<float>(values[t]);
  }
}

void WorkingCells::blend(const Run& run, double share, double* weights, double* values) const {
  for (Index t = 0; t < run.count && is_kept(); ++t) {
    const Index at = run.places == nullptr ? place(run.first, run.column) + t : run.places[t];
    const double kept = (1 - share) * weights_(at);
    const double added = share * weights[t];
    weights[t] = kept + added;
    if (weights[t] > 0) values[t] = (kept * (*values_)(at) + added * values[t]) / weights[t];
  }
}

}  // namespace hetpca
