#include "core/observe/observer.h"

#include <cmath>
#include <utility>

#include "core/numeric/elementary.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// In the start, a cell is cut to this many of its column's robust spreads.
constexpr double kClip = 2.5;
/// A first guess at the share of wild cells.
constexpr double kFirstWildShare = 0.02;

/// A plain cell has weight 1, and a gap 0. The doubt is what fitting took from a cell's freedom.
HETPCA_INLINE void read_plain(Reading& cells) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const Double4 x = *lanes(cells.run.values + i);
    const Double4 mean = *lanes(cells.mean + i);
    const auto seen = x >= -kInfinity;
    const Double4 residual = seen ? x - mean : zero;
    const Double4 precision = 1 / *lanes(cells.noise + i);
    const Double4 kept = 1 - *lanes(cells.doubt + i) * precision;
    *lanes(cells.error + i) = zero;
    *lanes(cells.weight + i) = *lanes(cells.sound + i) = seen ? zero + 1 : zero;
    *lanes(cells.value + i) = seen ? x : zero;
    *lanes(cells.squares + i) = residual * residual;
    *lanes(cells.freedom + i) = (seen & (kept > 0)) ? kept : zero;
    *lanes(cells.expected + i) = mean;
    if (cells.log_density == nullptr) continue;
    Double4 log = precision;
    take_log(log);
    log -= kLogTwoPi + (residual * residual + *lanes(cells.doubt + i)) * precision;
    *lanes(cells.log_density + i) = seen ? 0.5 * log : zero;
  }
}

HETPCA_INLINE double sum_of(const double* x, Index count) {
  Double4 sum{};
  for (Index i = 0; i < count; i += 4) sum += *lanes(x + i);
  return total(sum);
}

/// Adds a run's terms to one column of its lines' sums.
HETPCA_INLINE void add_terms(const Run& run, const double* terms, Side side, double* sums) {
  if (side == kRows) {
    add_scaled(1, terms, sums + run.first, run.padded());
  } else {
    sums[run.column] += sum_of(terms, run.padded());
  }
}

Array robust_spreads(const Source& source, const Standardised& standardised, Team& team) {
  Array spread(standardised.columns.size());
  team.for_each(spread.size(), [&](Index j, int /*worker*/) {
    std::vector<double> values = source.values(standardised.columns[j]);
    spread[j] = values.empty() ? 1 : robust_scale(values).spread * standardised.multiplier(j);
  });
  return spread;
}

}  // namespace

bool Observer::is_needed(const CellFacts& facts, const CellSetting& setting) {
  return setting.robust || setting.low_gaps || !facts.error.empty() || !facts.limit.empty();
}

Observer::Observer(const Cells& seen)
    : seen_(seen), working_(std::make_shared<WorkingCells>(seen.pattern())) {}

std::shared_ptr<Observer> Observer::make(const Source& source, const Cells& seen,
                                         const Standardised& standardised, const CellFacts& facts,
                                         const CellSetting& setting) {
  if (!is_needed(facts, setting)) return nullptr;
  auto out = std::make_shared<Observer>(seen);
  const auto add = [&](std::unique_ptr<Observation> kind) {
    out->first_sum_.push_back(static_cast<Index>(out->sums_.size()));
    for (const Side side : kind->sums()) out->sums_.push_back(side);
    out->kinds_.push_back(std::move(kind));
  };
  CellParameters& parameters = out->parameters;
  if (!facts.error.empty()) add(known_errors(facts.error, standardised));
  if (setting.robust) {
    const Array spread = robust_spreads(source, standardised, seen.team());
    add(wild_cells(spread, seen.pattern().observed()));
    parameters.wild_share = kFirstWildShare;
    parameters.wild_variance = spread.square();
    out->clip = kClip * spread;
  }
  if (!facts.limit.empty()) add(below_limits(facts.limit, standardised));
  if (setting.low_gaps) {
    add(low_gaps(standardised));
    const Index d = seen.size(kColumns);
    out->offset = Array::NullaryExpr(
        d, [&](Index j) { return standardised.centre[standardised.columns[j]]; });
    out->stretch = Array::NullaryExpr(d, [&](Index j) { return 1 / standardised.multiplier(j); });
    parameters.centre = out->offset.mean();
    out->offset -= parameters.centre;
    parameters.width =
        std::hypot(out->offset.matrix().stableNorm(), out->stretch.matrix().stableNorm()) /
        std::sqrt(d);
    out->offset /= parameters.width;
    out->stretch /= parameters.width;
    parameters.level = Array::Zero(round_up(seen.size(kRows), 8));
  }
  return out;
}

void Observer::adopt(const CellParameters& fitted) {
  const Index rows = parameters.level.size();
  parameters = fitted;
  parameters.level = Array::Constant(rows, fitted.mean_level);
}

void Observer::read_run(Reading& cells, const Predict& predict, Observation::Terms terms) const {
  predict(cells);
  vectorised([&] { read_plain(cells); });
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    kinds_[kind]->read(cells, parameters, terms + first_sum_[kind]);
  }
}

void Observer::read(const Predict& predict, Index pieces, bool with_density,
                    const std::function<void(Index, Reading&)>& visit) const {
  seen_.walk(pieces, [&](Index piece, const Run& run) {
    alignas(64) double terms[kMostSums][kRun];
    alignas(64) double density[kRun];
    Reading cells(run, with_density ? density : nullptr);
    read_run(cells, predict, terms);
    visit(piece, cells);
  });
}

Tally Observer::weigh(const Predict& predict, const std::array<Array, 2>& variance) {
  enum Sum { kSquaresSum, kFreedomSum, kWeightSum, kFirstOwn };
  const Index width = kFirstOwn + static_cast<Index>(sums_.size());
  const Index pieces = seen_.pieces(width);
  std::array<LineSums, 2> sums{LineSums(seen_, kRows, pieces, width),
                               LineSums(seen_, kColumns, pieces, width)};
  const Array row_precision = variance[kRows].inverse();
  seen_.walk(pieces, [&](Index piece, const Run& run) {
    alignas(64) double terms[kMostSums][kRun];
    Reading cells(run, nullptr);
    read_run(cells, predict, terms);
    working_->write(run, cells.weight, cells.value);
    const auto to = [&](Side side, Index sum) { return &sums[side].of(piece)(0, sum); };
    vectorised([&] {
      add_scaled(1 / variance[kColumns][run.column], cells.squares,
                 to(kRows, kSquaresSum) + run.first, run.padded());
      to(kColumns, kSquaresSum)[run.column] +=
          dot(cells.squares, &row_precision[run.first], run.padded());
      for (const Side side : kSides) {
        add_terms(run, cells.freedom, side, to(side, kFreedomSum));
        add_terms(run, cells.weight, side, to(side, kWeightSum));
      }
      for (Index own = 0; own < width - kFirstOwn; ++own) {
        add_terms(run, terms[own], sums_[own], to(sums_[own], kFirstOwn + own));
      }
    });
  });
  const std::array<Matrix, 2> totals{sums[kRows].total(), sums[kColumns].total()};
  Tally tally;
  std::array<Array, 2> counts;
  for (const Side side : kSides) {
    tally.squares[side] = totals[side].col(kSquaresSum);
    tally.freedom[side] = totals[side].col(kFreedomSum);
    counts[side] = totals[side].col(kWeightSum).cwiseMax(1e-100);
  }
  working_->set_counts(std::move(counts));
  for (Index own = 0; own < width - kFirstOwn; ++own) {
    tally.own.emplace_back(totals[sums_[own]].col(kFirstOwn + own));
  }
  return tally;
}

void Observer::learn(const Tally& tally, bool rows_only) {
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    kinds_[kind]->learn(tally.own.data() + first_sum_[kind], rows_only, parameters);
  }
}

}  // namespace hetpca
