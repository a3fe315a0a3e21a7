#include "core/family/likelihood.h"

#include <utility>

#include "core/numeric/dense.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Adds a run's terms, times `factor`, to their rows' sums.
HETPCA_INLINE void add_by_row(const Run& run, double factor, const double* terms, double* sums) {
  if (run.offsets == nullptr) add_scaled(factor, terms, sums + run.first, run.count);
  for (Index t = 0; run.offsets != nullptr && t < run.count; ++t)
    sums[run.row(t)] += factor * terms[t];
}

/// Adds a run's terms to one column of its lines' sums. `row_weight` has one entry per cell.
HETPCA_INLINE void add_terms(const Run& run, const double* terms, Side side,
                             const double* row_weight, double* sums) {
  if (side == kRows) {
    add_by_row(run, 1, terms, sums);
  } else {
    sums[run.column] += dot(terms, row_weight, run.count);
  }
}

HETPCA_INLINE void set_defaults(WorkingRun& cells) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    *lanes(cells.error + i) = zero;
    *lanes(cells.sound + i) = *lanes(cells.run.values + i) >= -kInfinity ? zero + 1 : zero;
  }
}

}  // namespace

Likelihood::Likelihood(const FamilyInput& input)
    : seen_(input.seen),
      working_(std::make_shared<WorkingCells>(seen_.layout())),
      row_weight_(input.data.relative_weights()) {
  std::map<const Family*, Range> made;
  for (const Index column : input.standardised.columns) {
    const Family& family = input.setting.family_of(column);
    if (made.count(&family) == 0) {
      CellModels models = family.make(input);
      made[&family] = {static_cast<Index>(parts_.size()), static_cast<Index>(models.size())};
      for (std::unique_ptr<CellModel>& model : models) {
        const std::vector<Side> sums = model->sums();
        model->describe(traits_);
        parts_.push_back({std::move(model),
                          {static_cast<Index>(sums_.size()), static_cast<Index>(sums.size())}});
        sums_.insert(sums_.end(), sums.begin(), sums.end());
      }
    }
    parts_of_.push_back(made[&family]);
  }
}

std::unique_ptr<double[][kRun]> Likelihood::read_terms(const Predict& predict,
                                                       WorkingRun& cells) const {
  std::unique_ptr<double[][kRun]> terms(sums_.empty() ? nullptr : new double[sums_.size()][kRun]);
  predict(cells);
  vectorised([&] { set_defaults(cells); });
  for_parts_of(cells.run.column,
               [&](const Part& part) { part.model->read(cells, terms.get() + part.sums.first); });
  return terms;
}

void Likelihood::read(const Predict& predict, WorkingRun& cells) const {
  read_terms(predict, cells);
}

void Likelihood::read(const Predict& predict, Index pieces, bool with_density,
                      const std::function<void(Index, WorkingRun&)>& visit) const {
  seen_.walk(pieces, [&](Index piece, const Run& run) {
    alignas(64) double density[kRun];
    WorkingRun cells(run, with_density ? density : nullptr);
    read(predict, cells);
    visit(piece, cells);
  });
}

Tally Likelihood::weigh(const Predict& predict, const std::array<Array, 2>& variance) {
  enum Sum { kSquaresSum, kDofSum, kWeightSum, kFirstOwn };
  const Index width = kFirstOwn + static_cast<Index>(sums_.size());
  const Index pieces = seen_.pieces(width);
  std::array<LineSums, 2> sums{LineSums(seen_, kRows, pieces, width),
                               LineSums(seen_, kColumns, pieces, width)};
  const Array row_precision = row_weight_ / variance[kRows];
  seen_.walk(pieces, [&](Index piece, const Run& run) {
    WorkingRun cells(run, nullptr);
    const auto terms = read_terms(predict, cells);
    if (pace < 1) working_->blend(run, pace, cells.weight, cells.value);
    working_->write(run, cells.weight, cells.value);
    const auto to = [&](Side side, Index sum) { return &sums[side].of(piece)(0, sum); };
    alignas(64) double scratch[2][kRun];
    const double* row_weight = run.gather(row_weight_.data(), scratch[0]);
    const double* precision = run.gather(row_precision.data(), scratch[1]);
    vectorised([&] {
      add_by_row(run, 1 / variance[kColumns][run.column], cells.squares, to(kRows, kSquaresSum));
      add_terms(run, cells.squares, kColumns, precision, to(kColumns, kSquaresSum));
      for (const Side side : kSides) {
        add_terms(run, cells.dof, side, row_weight, to(side, kDofSum));
        add_terms(run, cells.weight, side, row_weight, to(side, kWeightSum));
      }
    });
    for_parts_of(run.column, [&](const Part& part) {
      for (Index own = part.sums.first; own < part.sums.end(); ++own) {
        vectorised([&] {
          add_terms(run, terms[own], sums_[own], row_weight, to(sums_[own], kFirstOwn + own));
        });
      }
    });
  });
  working_->set_recipe([this, predict](const Run& run, double* weights, double* values) {
    WorkingRun cells(run, nullptr);
    read(predict, cells);
    std::copy_n(cells.weight, run.padded(), weights);
    std::copy_n(cells.value, run.padded(), values);
  });
  const std::array<Matrix, 2> totals{sums[kRows].total(), sums[kColumns].total()};
  Tally tally;
  std::array<Array, 2> counts;
  for (const Side side : kSides) {
    tally.squares[side] = totals[side].col(kSquaresSum);
    tally.dof[side] = totals[side].col(kDofSum);
    counts[side] = totals[side].col(kWeightSum).cwiseMax(1e-100);
  }
  working_->set_counts(std::move(counts));
  for (Index own = 0; own < width - kFirstOwn; ++own) {
    tally.own.emplace_back(totals[sums_[own]].col(kFirstOwn + own));
  }
  return tally;
}

void Likelihood::prepare_start(const Run& run) const {
  for_parts_of(run.column, [&](const Part& part) { part.model->prepare_start(run); });
}

void Likelihood::set_signal(const Array& variance) {
  for (Part& part : parts_) part.model->set_signal(variance);
}

void Likelihood::learn(const Tally& tally, bool rows_only) {
  const Array before = pace < 1 ? packed() : Array();
  for (Part& part : parts_) part.model->learn(tally.own.data() + part.sums.first, rows_only);
  if (pace < 1) move_towards(before + pace * (packed() - before));
}

MeanPrior Likelihood::mean_prior(const Array& mean, const Array& variance, MeanPrior prior) const {
  for (const Part& part : parts_) part.model->set_mean_prior(mean, variance, prior);
  return prior;
}

Array Likelihood::latent_noise() const {
  Array out = Array::Constant(seen_.size(kColumns), kNaN);
  for (const Part& part : parts_) part.model->set_latent_noise(out);
  return out;
}

Array Likelihood::packed() const {
  std::vector<Array> out;
  for (const Part& part : parts_) out.emplace_back(part.model->packed());
  return joined(out);
}

Array Likelihood::packed_weight() const {
  std::vector<Array> out;
  for (const Part& part : parts_) out.emplace_back(part.model->packed_weight());
  return joined(out);
}

void Likelihood::move_towards(const Array& packed) {
  Index first = 0;
  for (Part& part : parts_) {
    const Index size = part.model->packed().size();
    part.model->move_towards(packed.segment(std::exchange(first, first + size), size));
  }
}

Parameters Likelihood::saved() const {
  Parameters out;
  for (const Part& part : parts_) part.model->save(out);
  return out;
}

void Likelihood::restore(const Parameters& saved) {
  for (Part& part : parts_) part.model->restore(saved);
}

void Likelihood::bound(const WorkingRun& cells, const Bounds& out) const {
  for_parts_of(cells.run.column, [&](const Part& part) { part.model->bound(cells, out); });
}

}  // namespace hetpca
