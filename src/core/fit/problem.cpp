#include "core/fit/problem.h"

#include <numeric>
#include <utility>

namespace hetpca {
namespace {

/// Sums of squares that differ by less than this share of themselves differ by rounding.
constexpr double kSumRounding = 1e-12;

Array noise_dimensions(const Standardised& standardised, const CellSetting& setting) {
  return Array::NullaryExpr(static_cast<Index>(standardised.columns.size()), [&](Index c) {
    const Index j = standardised.columns[c];
    const auto dimension = setting.family_of(j).rescaled.dimension;
    return dimension == nullptr ? 1 : dimension(standardised.centre[j]);
  });
}

// A factor's levels stand side by side, and end where they lack one whole dimension.
std::vector<Range> find_factors(const Array& dimensions) {
  std::vector<Range> factors;
  Index first = 0;
  double lacking = 0;
  for (Index c = 0; c < dimensions.size(); ++c) {
    lacking += 1 - dimensions[c];
    const bool is_whole = lacking > 1 - 1e-9;
    if (is_whole) factors.push_back({first, c + 1 - first});
    if (is_whole || dimensions[c] == 1) std::tie(first, lacking) = std::pair(c + 1, 0.0);
  }
  return factors;
}

// A factor's levels share their noise. With one each, the others would predict a level without
// fail.
NoiseGroups noise_groups(NoiseKind kind, Index lines, const std::vector<int>& given,
                         const std::vector<Range>& factors = {}) {
  std::vector<int> label = kind == NoiseKind::group ? given : std::vector<int>(lines);
  if (kind != NoiseKind::own) return {kind, std::move(label)};
  std::iota(label.begin(), label.end(), 0);
  for (const Range& levels : factors)
    std::fill_n(&label[levels.first], levels.count, label[levels.first]);
  return {kind, std::move(label)};
}

// 1 for each row of three values or more that are all equal. In the first column's units a value is
// a + b x, for its standardised x, and a row's are equal if their sum of squares is their mean's.
Array flat_rows(Cells& cells, const Standardised& standardised) {
  Array flat(cells.size(kRows));
  const auto write = [&](Range columns, const Records& table) {
    for (Index j = columns.first; j < columns.end(); ++j) {
      const double a =
          (standardised.to_data(j, 0) - standardised.to_data(0, 0)) * standardised.multiplier(0);
      const double b = standardised.multiplier(0) / standardised.multiplier(j);
      table.matrix(kMarks, columns.count).col(j - columns.first).head(3) << a, a * a, 1;
      table.matrix(kValues, columns.count).col(j - columns.first).head(2) << b, 2 * a * b;
      *table.at(kSquares, j - columns.first) = b * b;
    }
  };
  cells.sum(kRows, {3, 2, 1}, write, [&](Range rows, const Records& sums) {
    for (Index i = 0; i < rows.count; ++i) {
      const double count = sums.at(kMarks, i)[2];
      const double size = sums.at(kMarks, i)[1] + *sums.at(kSquares, i);
      const double spread = size + sums.at(kValues, i)[1] -
                            square(*sums.at(kMarks, i) + *sums.at(kValues, i)) / count;
      flat[rows.first + i] = count > 2 && spread <= kSumRounding * size ? 1 : 0;
    }
  });
  return flat;
}

}  // namespace

Problem::Problem(const Dataset& data, const Standardised& columns, const Spec& spec, Team& team)
    : standardised(columns),
      seen(data.source->lay_out(columns, walk_needed(data, spec.cells), team), team),
      likelihood(walk_needed(data, spec.cells) == Walk::none
                     ? nullptr
                     : std::make_shared<Likelihood>(FamilyInput{data, columns, spec.cells, seen})),
      cells(likelihood ? likelihood->working_cells() : seen),
      noise_is_held(likelihood != nullptr),
      dependence(data.dependence.among(kColumns, columns.columns)),
      dimensions(noise_dimensions(columns, spec.cells)),
      factors(find_factors(dimensions)),
      groups{noise_groups(spec.noise[kRows], size(kRows), data.group[kRows]),
             noise_groups(spec.noise[kColumns], size(kColumns),
                          pick(data.group[kColumns], columns.columns), factors)},
      fit_mean(spec.scaling.fit_mean),
      traits(likelihood ? likelihood->traits() : CellTraits()),
      design(Matrix::Ones(size(kRows), (fit_mean ? 1 : 0) + data.covariates.cols())),
      row_weight(data.relative_weights()),
      is_weighted(!data.weight.empty()) {
  if (spec.noise[kRows] == NoiseKind::own) groups[kRows].flat = flat_rows(seen, columns);
  if (has_covariates()) design.rightCols(data.covariates.cols()) = data.covariates;
}

Problem Problem::with_cells(Cells others) const {
  Problem out = *this;
  out.cells = std::move(others);
  out.likelihood = nullptr;
  return out;
}

Array Problem::weighted_counts(Side side) {
  if (!is_weighted || (side == kColumns && likelihood)) return counts(side);
  const auto weight = row_weight.head(size(kRows));
  return side == kRows ? Array(weight * counts(side))
                       : Array(cells.times(side, weight.matrix(), kMarks));
}

LineWeights Problem::line_weights() const {
  return {row_weight.head(size(kRows)), Array::Ones(size(kColumns))};
}

// The weight of a low gap or a level comes from the same chance as its residual, so only w r has
// mean 0. Its variance is the mean weight, which differs much between latent columns.
Cells Problem::evened(const Cells& residual) const {
  if (!traits.latent_values) {
    return (traits.informative_gaps ? residual.root_weighted() : residual).whitened();
  }
  const Array factor = (seen.pattern().counts(kColumns) / counts(kColumns)).sqrt();
  const VisitRun to_equal_noise = [factor](const Run& run) {
    Eigen::Map<Array>(run.values, run.count) *= factor[run.column];
  };
  return residual.root_weighted().mapped(to_equal_noise).whitened();
}

Matrix Problem::with_design(const MatrixRef& scores) const {
  const Index n = size(kRows);
  Matrix out = Matrix::Zero(padded(n), scores.cols() + design.cols());
  out.topLeftCorner(n, scores.cols()) = scores.topRows(n);
  out.topRightCorner(n, design.cols()) = design;
  return out;
}

}  // namespace hetpca
