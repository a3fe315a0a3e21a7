// Runs the core, without R, on seeded random shapes, masks and ranks. The sanitizers watch it, and
// it checks that results are finite and do not depend on the thread count.

#include <iostream>
#include <new>
#include <numeric>
#include <stdexcept>
#include <string>

#include "core/data/overlap.h"
#include "core/genome/relatedness.h"
#include "core/genome/relationship.h"
#include "core/impute/draws.h"
#include "core/impute/fill.h"
#include "core/inspect/constraints.h"
#include "core/inspect/depth.h"
#include "core/inspect/extremes.h"
#include "core/inspect/residuals.h"
#include "core/judge/rank.h"
#include "core/judge/refits.h"
#include "core/series/persistence.h"
#include "core/series/smoother.h"
#include "core/simulate/studies.h"
#include "core/simulate/trials.h"
#include "core/theory/plan.h"
#include "core/theory/recovery.h"
#include "oracles.h"

namespace hetpca {
namespace {

constexpr std::uint64_t kSeeds = 48;

/// Every number that a case produced.
class Results {
 public:
  void add(const Matrix& values) {
    if (!values.allFinite()) throw std::runtime_error("a result is not finite");
    numbers_.insert(numbers_.end(), values.data(), values.data() + values.size());
  }
  void add(double value) { add(Matrix::Constant(1, 1, value)); }
  bool operator==(const Results& other) const { return numbers_ == other.numbers_; }

 private:
  std::vector<double> numbers_;
};

/// From 2 to `most`, evenly on a log scale.
Index draw_size(Stream& stream, double most) {
  return static_cast<Index>(2 * std::pow(most / 2, stream.uniform()));
}

Array draw_array(Stream& stream, Index size, double most) {
  return Array::NullaryExpr(size, [&] { return most * stream.uniform(); });
}

Matrix draw_data(Stream& stream) {
  const bool tall = stream.below(2) == 0;
  const Index n = 2 + draw_size(stream, tall ? 900 : 70);
  const Index d = draw_size(stream, tall ? 70 : 900);
  const double rate = stream.below(3) == 0 ? 0 : 0.95 * stream.uniform();
  const Array scores = draw_array(stream, n, 4);
  Matrix x(n, d);
  for (Index j = 0; j < d; ++j) {
    const double loading = stream.normal();
    const double zeros = j % 3 == 0 ? 0 : 0.7;
    for (Index i = 0; i < n; ++i) {
      const bool hidden = stream.uniform() < rate && i > 1 && j != i % d;
      const bool is_zero = stream.uniform() < zeros && i > 1;
      x(i, j) = hidden ? kNaN : is_zero ? 0 : loading * scores[i] + stream.normal();
    }
  }
  return x;
}

Table draw_table(Stream& stream, Index rows, Index columns) {
  return Table(std::make_shared<const Matrix>(
      Matrix::NullaryExpr(rows, columns, [&] { return stream.uniform(); })));
}

/// Most of the cases weigh their cells, by any mix of kinds.
Dataset draw_dataset(Stream& stream, std::shared_ptr<const Source> source, Spec& spec) {
  const Index n = source->size(kRows);
  const Index d = source->size(kColumns);
  spec = {1 + stream.below(std::min<Index>(std::min(n, d) - 1, 14)),
          {stream.below(4) > 0, Array::Zero(d), Array::Ones(d)},
          {static_cast<NoiseKind>(stream.below(3)), static_cast<NoiseKind>(stream.below(3))},
          {1e-4, 8}};
  Dataset data{std::move(source), Matrix::NullaryExpr(n, n > 40 ? stream.below(3) : 0,
                                                      [&] { return stream.normal(); })};
  std::array<std::vector<int>, 2> pairs;
  for (const Side side : kSides) {
    const bool has_pairs = stream.below(3) == 0;
    for (int line = 0; line < data.source->size(side); ++line) {
      data.group[side].push_back(line % 3);
      if (has_pairs) pairs[side].push_back(line / 2);
    }
  }
  data.dependence = {pairs[kRows], pairs[kColumns]};
  const bool has_weights = stream.below(4) == 0;
  for (int i = 0; i < n && has_weights; ++i) data.weight.push_back(0.1 + stream.uniform());
  if (stream.below(3) == 0) return data;
  spec.cells = {stream.below(3) == 0, stream.below(2) == 0};
  if (stream.below(2) == 0) data.error = draw_table(stream, n, d);
  if (!spec.cells.low_gaps && stream.below(2) == 0) data.limit = draw_table(stream, 1, d);
  return data;
}

void judge_case(const Dataset& data, const Spec& spec, Problem& problem, const Model& model,
                Results& out) {
  Team& team = problem.cells.team();
  const Index k = model.rank();
  Refitting job{data,
                spec,
                Matrix::Identity(data.source->size(kColumns), k),
                std::vector<int>(k),
                static_cast<Rotation>(k % 4),
                1};
  job.spec.rank = k;
  std::iota(job.order.begin(), job.order.end(), 0);
  const Agreements refits = collect_agreements(job, {0, 2}, team);
  out.add(refits.whole + refits.halves + refits.quarters);
  out.add(collect_loadings(job, 3, 2, {0, 2}, team).second);
  const auto engine = make_engine(data, problem.standardised, spec, team);
  out.add(
      choose_rank(*engine, {0, std::min<Index>(k, 2), 0.5, 1}, team.monitor()).fit.axes.vectors);
  out.add(static_cast<double>(count_major(*engine, 1, 1)));
}

/// The cells' products must be those of the standardised, zero-filled matrix.
void compare_sums(const Matrix& x, const Standardised& columns, Cells& cells, const Matrix& axes) {
  const Matrix plain = Matrix::NullaryExpr(x.rows(), axes.rows(), [&](Index i, Index j) {
    const double cell = x(i, columns.columns[j]) - columns.centre[columns.columns[j]];
    return std::isnan(cell) ? 0 : cell * columns.multiplier(j);
  });
  const Array squares = plain.colwise().squaredNorm();
  if (!cells.times(kRows, axes).isApprox(product(plain, axes), 1e-9) ||
      !cells.squares(kColumns).isApprox(squares, 1e-9)) {
    throw std::runtime_error("a source's sums are not the matrix's");
  }
}

Results fit_case(Stream stream, Team& team) {
  Spec spec{};
  const auto holding = static_cast<Holding>(stream.below(2) == 0 ? 0 : 1 + stream.below(3));
  const Holder holder(draw_data(stream), holding);
  const Dataset data = draw_dataset(stream, holder.source(team), spec);
  const Standardised columns = survey_columns(data, spec, team);
  Problem problem(data, columns, spec, team);
  const Fit fit = fit_problem(problem, spec.rank, spec.stopping, kNextValues);
  const Model& model = fit.model;
  Results out;
  out.add(model.rotation);
  if (holding != Holding::dense)
    compare_sums(holder.matrix(), columns, problem.seen, model.rotation);
  const Scree scree = measure_scree(problem, fit, score_training_rows(problem, fit));
  out.add(scree.along);
  out.add(scree.next);
  const Scores scores = score_rows(problem, model, fit.row_variance);
  out.add(log_likelihood(problem, model, scores));
  const Matrix same = Matrix::Identity(model.rank(), model.rank());
  out.add(place_rows(problem, model, scores, {same, stream.below(2) == 0}).errors);
  out.add(score_shrinkage(problem, model, scores));
  out.add(expected_values(problem, model, scores, {0, problem.size(kRows) - 1}));
  out.add(gap_heights(problem, model, scores));
  out.add(summarise_residuals(problem, model, scores, data.group[kRows]).twins);
  if (holding != Holding::file) out.add(far_cells(*data.source, columns.columns, team).share);
  if (spec.cells.robust) out.add(find_outliers(problem, model, scores).cells);
  out.add(static_cast<double>(
      disjoint_blocks(*data.source, columns, problem.seen.pattern(), team).size()));
  if (problem.size(kRows) * problem.size(kColumns) > 3000) return out;
  if (holding == Holding::dense) {
    const Imputer imputer(*data.source, problem, model, scores,
                          {0, Array::Zero(problem.size(kColumns))});
    out.add(imputer.draw(stream, team.monitor()));
    const DataView x(holder.matrix().data(), holder.matrix().rows(), holder.matrix().cols());
    out.add(exact_sums(x, columns.columns));
    out.add(tied_above(0, x));
    out.add(placed_at_end(0, x, columns.columns));
    const Matrix dummies = (x.array() > 0).cast<double>();
    const DataView marks(dummies.data(), x.rows(), x.cols());
    out.add(to_contrasts(marks, {columns.columns}, Array::Ones(x.rows())).x);
  }
  judge_case(data, spec, problem, model, out);
  return out;
}

/// The first columns become a factor of three levels, and the next ones ratings.
Results mixed_case(Stream stream, Team& team) {
  const Index n = 12 + draw_size(stream, 200);
  const Index d = 5 + draw_size(stream, stream.below(4) == 0 ? 70 : 8);
  Matrix x(n, d);
  for (Index i = 0; i < n; ++i) {
    const double score = stream.normal();
    for (Index j = 0; j < d; ++j) x(i, j) = score + stream.normal();
    for (Index j = 0; j < 3; ++j) x(i, j) = i % 3 == j ? 1 : 0;
    for (Index j = 3; j < 5; ++j)
      x(i, j) = i < 2 ? 1 + static_cast<double>(i) : std::clamp(std::round(x(i, j) + 2), 1.0, 3.0);
    if (i > 5) x.row(i).segment(3 * stream.below(2), 3).setConstant(kNaN);
  }
  const auto holding = static_cast<Holding>(stream.below(2) == 0 ? 0 : 1 + stream.below(3));
  const Holder holder(x, holding);
  Dataset data{holder.source(team)};
  for (Index i = 0; i < n && n % 2 == 0; ++i) data.weight.push_back(0.1 + stream.uniform());
  Spec spec{1 + stream.below(3), {true, Array::Zero(d), Array::Constant(d, kNaN)}, {}, {1e-4, 8}};
  for (Index j = 0; j < d; ++j) {
    spec.cells.family.push_back(&family_named(j < 3 ? "nominal" : j < 5 ? "ordinal" : "gaussian"));
  }
  Problem problem(data, survey_columns(data, spec, team), spec, team);
  const Fit fit = fit_problem(problem, spec.rank, spec.stopping, kNextValues);
  const Scores scores = score_training_rows(problem, fit);
  Results out;
  out.add(fit.squares);
  out.add(log_likelihood(problem, fit.model, scores));
  if (holding != Holding::dense) return out;
  const std::vector<Index> places{7, n + 7, 2 * n + 7, 3 * n + 7};
  Array filled = expected_values(problem, fit.model, scores, places);
  set_level_odds(problem, fit.model, scores, places, filled);
  out.add(filled);
  out.add(Imputer(*data.source, problem, fit.model, scores, {0, Array::Zero(d)})
              .draw(stream, team.monitor()));
  return out;
}

/// A table of counts takes both ways through the core: its own fit, and that of a family.
Results count_case(Stream stream, Team& team) {
  const Index n = 6 + draw_size(stream, 90);
  const Index d = 4 + draw_size(stream, 60);
  const Array level = draw_array(stream, n, 3);
  const Matrix x = Matrix::NullaryExpr(n, d, [&](Index i, Index j) {
    const double count =
        std::floor(std::exp(level[i] * static_cast<double>(j % 2) + stream.normal()));
    return i < 2 ? static_cast<double>(i + 1) : j > 0 && stream.below(9) == 0 ? kNaN : count;
  });
  const auto holding = std::array{Holding::dense, Holding::zeros, Holding::file}[stream.below(3)];
  const Holder holder(x, holding);
  Dataset data{holder.source(team, true),
               Matrix::NullaryExpr(n, stream.below(2), [&] { return stream.normal(); })};
  if (stream.below(3) == 0) data.offset.assign(level.data(), level.data() + n);
  Spec spec{stream.below(5), {true, Array::Zero(d), Array::Ones(d)}, {}, {1e-4, 6}};
  spec.cells.family.assign(d, &kCount);
  spec.cells.robust = n % 2 == 0;
  if (n % 4 == 1)
    std::tie(spec.cells.family[1], spec.scaling.scale[1]) = std::pair(&kGaussian, kNaN);
  const Standardised columns = survey_columns(data, spec, team);
  const auto engine = make_engine(data, columns, spec, team);
  const FitReport found = engine->report(spec.rank, spec.stopping);
  Results out;
  out.add(found.scores);
  out.add(found.log_likelihood);
  out.add(found.scree.next);
  if (spec.rank > 0)
    out.add(
        engine->place(found.fit.model, {}, {Matrix::Identity(spec.rank, spec.rank), true}).errors);
  out.add(choose_rank(*engine, {0, 1, 0.5, 1}, team.monitor()).fit.axes.vectors);
  out.add(static_cast<double>(count_major(*engine, 1, 1)));
  out.add(data.source->row_totals(columns.columns, team));
  if (holding != Holding::dense) return out;
  out.add(small_counts(*data.source, columns.columns, team));
  out.add(row_floors(*data.source, columns.columns).col(0));
  spec.cells.family[0] = &kGaussian;
  spec.cells.robust = false;
  Problem problem(data, survey_columns(data, spec, team), spec, team);
  const Fit fit = fit_problem(problem, spec.rank, spec.stopping);
  const Scores scores = score_training_rows(problem, fit);
  out.add(find_outliers(problem, fit.model, scores).mean_square);
  out.add(Imputer(*data.source, problem, fit.model, scores, {0, Array::Zero(d)})
              .draw(stream, team.monitor()));
  return out;
}

Results simulation_case(Stream stream, Team& team) {
  const Index groups = 1 + stream.below(3);
  const Index components = 1 + stream.below(5);
  Scenario scenario{static_cast<double>(components - 1 + draw_size(stream, 150)),
                    draw_array(stream, components, 3),
                    draw_array(stream, groups, 60).floor() + 2,
                    draw_array(stream, groups, 2),
                    Array::Zero(groups),
                    Matrix::Ones(groups, components)};
  std::vector<Scenario> sweep(2, scenario);
  sweep[1].missing = draw_array(stream, groups, 1);
  const auto shape = static_cast<Distribution>(stream.below(4));
  const Estimator estimator = stream.below(4) == 0 ? Estimator(EmEstimator()) : Estimator();
  Results out;
  out.add(
      simulate(sweep, {true, false}, {shape, shape, shape}, estimator, {1, 0, 3}, team).recovery);
  const Matrix x = Matrix::NullaryExpr(9, draw_size(stream, 40), [&] { return stream.normal(); });
  out.add(degrade(DataView(x.data(), x.rows(), x.cols()), Vector::Unit(x.cols(), 0), Array::Ones(1),
                  Array::LinSpaced(3, 0, 1), estimator, {1, 0, 3}, team));
  const Design design{1 + 40 * stream.uniform(),
                      scenario.d,
                      scenario.theta,
                      scenario.rows,
                      scenario.sigma,
                      sweep[1].missing,
                      scenario.weight,
                      static_cast<Analysis>(stream.below(3))};
  const FitMaker make_fit = [](const Array& unit, const std::vector<int>& group,
                               const std::vector<double>& weight) {
    return EmEstimator{unit, group, weight};
  };
  const std::vector<StudyRequest> requests{{design, false, {1, 0, 20}},
                                           {design, false, {1, 0, 2}, components - 1},
                                           {design, true, {1, 0, 2}}};
  for (const Studies& studies : sample_studies(requests, make_fit, team)) out.add(studies.recovery);
  return out;
}

Results theory_case(Stream stream, Team& /*team*/) {
  const Index count = draw_size(stream, 12);
  const Array share = draw_array(stream, count, 1);
  const Groups groups{share / share.sum(), draw_array(stream, count, 3),
                      draw_array(stream, count, 1), static_cast<Weighting>(stream.below(4)),
                      draw_array(stream, count, 1)};
  const Sources sources{share + 0.1, draw_array(stream, count, 99).floor(), groups.sigma,
                        groups.missing};
  Results out;
  out.add(predict_recovery(10 * stream.uniform(), 1, groups).weight);
  out.add(solve_for(Unknown::ratio, 0.8, 1, 1, groups));
  out.add(best_purchase(sources, 100, 20, 1));
  out.add(candidate_purchases(sources, 100, Array::LinSpaced(2, 0, 2)));
  return out;
}

// Panels of any lengths, at uneven steps and with gaps.
Results series_case(Stream stream, Team& team) {
  const Index n = 3 + draw_size(stream, 300);
  const Index d = draw_size(stream, 12);
  Timeline timeline;
  Matrix x = Matrix::NullaryExpr(n, d, [&] { return stream.normal(); });
  for (Index i = 0; i < n; ++i) {
    timeline.time.push_back(static_cast<double>(n % 2 == 0 ? i : i * i));
    timeline.series.push_back(n % 3 == 0 ? static_cast<int>(stream.below(4)) : 0);
    if (i > 0) x.row(i) += 0.9 * x.row(i - 1);
  }
  for (Index i = 2; i < n && d % 2 == 0; ++i) x(i, stream.below(d)) = kNaN;
  const Order order(timeline);
  const Matrix sorted = order.sorted(x);
  Results out;
  out.add(measure_persistence(sorted, order, n % 4 == 0).effective_rows);
  out.add(order.unsorted(Smoother(sorted, order, d / 2, stream, team).draw(stream)));
  Dataset data{dense_source(Table(std::make_shared<const Matrix>(x)))};
  data.dependence = {{}, {}, timeline};
  const Spec spec{1, {true, Array::Zero(d), Array::Ones(d)}, {}, {1e-4, 6}};
  const auto engine = make_engine(data, survey_columns(data, spec, team), spec, team);
  out.add(engine->report(spec.rank, spec.stopping).scores);
  out.add(choose_rank(*engine, {0, 1, 0.5, 1}, team.monitor()).fit.axes.vectors);
  out.add(static_cast<double>(count_major(*engine, 1, 1)));
  return out;
}

/// Two populations with gaps, and a copy of the first person. Some have too many people to be held.
Results genome_case(Stream stream, Team& team) {
  const Index n = stream.below(4) == 0 ? 401 + stream.below(20) : 4 + stream.below(40);
  const Index d = 48 + stream.below(200);
  Matrix x = Matrix::NullaryExpr(n, d, [&](Index i, Index j) {
    return stream.below(20) == 0
               ? kNaN
               : static_cast<double>(stream.below(2) + stream.below(1 + (i + j) % 2));
  });
  x.row(n - 1) = x.row(0);
  std::vector<std::uint8_t> bytes(divide_up(n, 4) * d);
  pack_genotypes({x.data(), n, d}, bytes.data());
  Bed bed{"", bytes.data(), n, Rows(n), std::vector<int>(d), std::vector<int>(d)};
  std::iota(bed.people.begin(), bed.people.end(), 0);
  std::iota(bed.variants.begin(), bed.variants.end(), 0);
  const auto source = std::make_shared<GenotypeSource>(bed, team.monitor());
  if (source->values(d - 1) != dense_source(Table(DataView(x.data(), n, d)))->values(d - 1))
    throw std::runtime_error("packing changed a genotype");
  Results out;
  out.add(measure_linkage(*source, std::vector<int>(d), team).score.sum());
  out.add(find_relatives(source->genotypes(team), 100, 0.088, team));
  std::vector<int> stretch(d);
  for (Index j = 0; j < d; ++j) stretch[j] = static_cast<int>(j / 20);
  Dataset data{source};
  data.dependence = {{}, stretch};
  const Spec spec{2,
                  {true, Array::Zero(d), Array::Ones(d)},
                  {NoiseKind::own, NoiseKind::equal},
                  {1e-2, 4},
                  {},
                  true};
  const Standardised columns = survey_columns(data, spec, team);
  const auto engine = make_engine(data, columns, spec, team);
  out.add(engine->report(spec.rank, spec.stopping).scores);
  out.add(choose_rank(*engine, {0, 1, 0.5, 1}, team.monitor()).fit.axes.vectors);
  if (n < 30) out.add(genome_score_recovery({data, columns, true, team}, 1).sum());
  return out;
}

/// Three tables, of which some rows lack the last.
Results tables_case(Stream stream, Team& team) {
  const Index n = 6 + draw_size(stream, 60);
  const Index d = 6 + draw_size(stream, 40);
  Matrix x = Matrix::NullaryExpr(n, d, [&] { return stream.normal(); });
  x += product(x.leftCols(2), x.topRows(2));
  x.topRightCorner(n / 3, d / 3).setConstant(kNaN);
  x(n - 1, 0) = kNaN;
  Dataset data{dense_source(Table(std::make_shared<const Matrix>(x)))};
  for (Index j = 0; j < d; ++j)
    data.group[kColumns].push_back(static_cast<int>((3 * j + 2) / d % 3));
  std::sort(data.group[kColumns].begin(), data.group[kColumns].end());
  const NoiseKind rows = n % 2 == 0 ? NoiseKind::equal : NoiseKind::own;
  Spec spec{1 + stream.below(4),
            {true, Array::Zero(d), Array::Ones(d)},
            {rows, NoiseKind::own},
            {1e-3, 6}};
  spec.most_factors = 3;
  Results out;
  out.add(make_engine(data, survey_columns(data, spec, team), spec, team)
              ->report(spec.rank, spec.stopping)
              .scores);
  return out;
}

void run_cases(std::uint64_t seed) {
  Monitor monitor;
  Team one(1, monitor);
  Team three(3, monitor);
  for (const auto run : {fit_case, mixed_case, count_case, series_case, genome_case, tables_case,
                         simulation_case, theory_case}) {
    if ((run == mixed_case || run == count_case || run == genome_case) && seed % 6 != 0) continue;
    if ((run == series_case || run == tables_case) && seed % 3 != 0) continue;
    if (!(run(Stream(seed), one) == run(Stream(seed), three))) {
      throw std::runtime_error("threads changed a result");
    }
  }
}

void run_oracles() {
  Monitor monitor;
  Team team(2, monitor);
  test_logarithm();
  test_normal_tail();
  test_lanczos();
  test_new_family(team);
  test_column_groups(team);
}

/// An interrupt, and a failed allocation on a helper thread, must each unwind every thread.
void run_failures() {
  Monitor interrupted([](double /*done*/) { throw std::bad_alloc(); });
  Monitor plain;
  for (Monitor* monitor : {&interrupted, &plain}) {
    try {
      Team team(3, *monitor);
      team.for_each(1000000, [&](Index item, int worker) {
        Team alone(1, *monitor);
        fit_case(Stream(static_cast<std::uint64_t>(item) % kSeeds), alone);
        if (monitor == &plain && worker == 2) throw std::bad_alloc();
      });
    } catch (const std::bad_alloc&) {
      continue;
    }
    throw std::runtime_error("a failure was lost");
  }
}

}  // namespace
}  // namespace hetpca

// The one argument is the number of seeds for each vector path.
int main(int count, char** arguments) {
  std::string stage;
  try {
    using hetpca::VectorPath;
    const std::uint64_t seeds = count > 1 ? std::stoul(arguments[1]) : hetpca::kSeeds;
    std::uint64_t first = 0;
    for (const VectorPath widest : {VectorPath::plain, VectorPath::avx2, VectorPath::avx512}) {
      hetpca::widest_path_allowed = widest;
      const std::string path =
          std::array{"plain", "AVX2", "AVX-512"}[static_cast<int>(hetpca::vector_path())];
      for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
        stage = path + ", seed " + std::to_string(seed);
        hetpca::run_cases(seed);
      }
      first += seeds / 2;
      stage = path + ", known answers";
      hetpca::run_oracles();
      stage = path + ", failures";
      hetpca::run_failures();
      std::cout << path << ": clean\n";
    }
  } catch (const std::exception& error) {
    std::cerr << stage << ": " << error.what() << "\n";
    return 1;
  }
  return 0;
}
