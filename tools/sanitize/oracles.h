#ifndef HETPCA_TOOLS_ORACLES_H
#define HETPCA_TOOLS_ORACLES_H

#include <numeric>
#include <stdexcept>

#include "core/impute/draws.h"
#include "core/impute/fill.h"
#include "core/judge/rank.h"
#include "core/numeric/elementary.h"
#include "core/numeric/lanczos.h"
#include "core/numeric/normal_tail.h"
#include "holders.h"
#include "poisson.h"

// Parts of the core that R does not reach directly, against answers that are known.
namespace hetpca {

inline void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

inline void test_logarithm() {
  const Array x = Array::LinSpaced(4001, -690, 690).exp();
  const Array near_one = Array::LinSpaced(4001, 0.5, 2);
  for (const Array& values : {x, near_one}) {
    const Array exact = values.unaryExpr([](double value) { return std::log(value); });
    require(((logs(values) - exact).abs() <= 1e-12 * (1 + exact.abs())).all(), "a log is off");
  }
}

inline void test_normal_tail() {
  Array t = Array::LinSpaced(2000, -8, 6);
  Array chance = t;
  Array ratio = t;
  const NormalTail normal;
  vectorised([&] { normal.at(t.data(), t.size(), chance.data(), ratio.data()); });
  const Array exact = t.unaryExpr([](double at) { return std::erfc(-at / std::sqrt(2.0)) / 2; });
  const Array density = (-(t.square() + kLogTwoPi) / 2).exp();
  require(((chance / exact - 1).abs() < 1e-5).all(), "the normal tail is off");
  require(((ratio - density / exact).abs() < 1e-5).all(), "the inverse Mills ratio is off");
}

/// The matrix of second differences has the eigenvalues 2 - 2 cos(j pi / (n + 1)).
inline void test_lanczos() {
  constexpr Index kSize = 40;
  Matrix differences = 2 * Matrix::Identity(kSize, kSize);
  for (Index i = 1; i < kSize; ++i) differences(i, i - 1) = differences(i - 1, i) = -1;
  const Operator apply = [&](const MatrixRef& block) { return product(differences, block); };
  for (const auto [wanted, block] : {std::array<Index, 2>{1, 1}, {3, 4}}) {
    const Eigenpairs found =
        leading_eigenpairs(apply, Matrix::Zero(kSize, block), wanted, {1e-9, 200});
    for (Index j = 0; j < wanted; ++j) {
      const double angle = std::acos(-1.0) * static_cast<double>(kSize - j) / (kSize + 1);
      require(std::abs(found.values[j] - 2 + 2 * std::cos(angle)) < 1e-9, "an eigenvalue is off");
    }
    require(apply(found.vectors).isApprox(found.vectors * found.values.asDiagonal(), 1e-7),
            "an eigenvector is off");
  }
}

/// Counts of uneven depth with one component, beside two Gaussian columns. They are fitted as a
/// matrix, whose working values are kept, and as a sparse one, whose are made as a block passes.
inline void test_new_family(Team& team) {
  constexpr Index kN = 200;
  constexpr Index kD = 24;
  Stream stream(7);
  const Vector axis = Vector::NullaryExpr(kD, [&] { return 0.5 * stream.normal(); });
  Dataset data;
  for (Index i = 0; i < kN; ++i) data.offset.push_back(0.7 * stream.normal());
  Spec spec{1, {true, Array::Zero(kD), Array::Constant(kD, kNaN)}, {}, {1e-5, 300}};
  spec.cells.family.assign(kD, &family_named("poisson"));
  spec.cells.family[0] = spec.cells.family[1] = &family_named("gaussian");
  const Poisson counts(data);
  Matrix x(kN, kD);
  for (Index i = 0; i < kN; ++i) {
    const Vector signal = stream.normal() * axis;
    for (Index j = 0; j < kD; ++j) {
      x(i, j) = j < 2 ? signal[j] + stream.normal() : counts.draw(i, j, signal[j], stream);
    }
  }
  const Array hidden = x.col(2).head(kN / 4);
  x.col(2).head(kN / 4).setConstant(kNaN);
  std::vector<Index> gaps(kN / 4);
  std::iota(gaps.begin(), gaps.end(), 2 * kN);
  std::vector<Matrix> axes;
  for (const Holding holding : {Holding::dense, Holding::zeros}) {
    const Holder holder(x, holding);
    data.source = holder.source(team);
    Problem problem(data, survey_columns(data, spec, team), spec, team);
    const Fit fit = fit_problem(problem, 1, spec.stopping);
    axes.push_back(fit.model.rotation);
    require(square(axes.back().col(0).dot(axis.normalized())) > 0.95, "counts lost their axis");
    const Scores scores = score_training_rows(problem, fit);
    const double filled = expected_values(problem, fit.model, scores, gaps).mean();
    require(std::abs(filled / hidden.mean() - 1) < 0.3, "fills are not expected counts");
    const Imputer imputer(*data.source, problem, fit.model, scores, {0, Array::Zero(kD)});
    const Array drawn = imputer.draw(stream, team.monitor()).col(2).head(kN / 4);
    require((drawn == drawn.round().max(0.0)).all(), "draws are not counts");
    const auto engine = make_engine(data, problem.standardised, spec, team);
    require(choose_rank(*engine, {0, 3, 0.05, 1}, team.monitor()).fit.axes.vectors.cols() == 1,
            "counts got another rank");
  }
  require(axes[0].isApprox(axes[1], 1e-3), "a sparse table's working values differ");
}

/// Two groups of columns, whose noise has the variances 1 and 9.
inline void test_column_groups(Team& team) {
  constexpr Index kN = 300;
  constexpr Index kD = 20;
  Stream stream(8);
  const Vector scores = Vector::NullaryExpr(kN, [&] { return stream.normal(); });
  const Holder holder(
      Matrix::NullaryExpr(
          kN, kD,
          [&](Index i, Index j) { return 2 * scores[i] + (j % 2 == 0 ? 1 : 3) * stream.normal(); }),
      Holding::dense);
  Dataset data{holder.source(team)};
  for (int j = 0; j < kD; ++j) data.group[kColumns].push_back(j % 2);
  const Spec spec{1,
                  {true, Array::Zero(kD), Array::Ones(kD)},
                  {NoiseKind::equal, NoiseKind::group},
                  {1e-5, 300}};
  const auto engine = make_engine(data, survey_columns(data, spec, team), spec, team);
  const Array noise = engine->fit_axes(1, spec.stopping).noise[kColumns];
  require(noise.head(kD - 2).isApprox(noise.tail(kD - 2), 1e-9),
          "a group's columns differ in their noise");
  require(std::abs(noise[1] / noise[0] - 9) < 1, "the groups' noise is off");
}

}  // namespace hetpca

#endif
