#include "core/inspect/residuals.h"

#include <cmath>

#include "core/data/spectrum.h"
#include "core/fit/predictor.h"

namespace hetpca {
namespace {

/// One wild cell does not make its row an outlier: a residual counts up to this square.
constexpr double kMostSquare = 25;
/// The rows that are compared with all others, evenly spaced.
constexpr Index kProbes = 64;
/// Rows that are wild in the same column are not twins. So a residual whose square is this many
/// times its column's mean square adds to its row's length, and not to a likeness.
constexpr double kMostTwinSquare = 9;
/// Rows are compared if they have this share of the values that a value's row usually has.
constexpr double kLeastTwinShare = 0.6;

void add_offsets(Cells& residual, const LineWeights& weight, const std::vector<int>& group,
                 ResidualSummary& out) {
  if (group.empty()) return;
  const Index groups = *std::max_element(group.begin(), group.end()) + 1;
  out.offsets = out.chance = Array::Zero(groups);
  for (Index first = 0; first < groups; first += kProbes) {
    Matrix member = Matrix::Zero(residual.size(kRows), std::min(kProbes, groups - first));
    for (Index i = 0; i < member.rows(); ++i) {
      if (group[i] >= first && group[i] < first + member.cols()) member(i, group[i] - first) = 1;
    }
    const Eigen::ArrayXXd count = residual.times(kColumns, member, kMarks).cwiseMax(1.0);
    const auto over_columns = [&](const Eigen::ArrayXXd& sums) -> Array {
      return ((sums / count).colwise() * weight[kColumns]).colwise().sum();
    };
    out.offsets.segment(first, member.cols()) =
        over_columns(residual.times(kColumns, member).array().square());
    out.chance.segment(first, member.cols()) =
        over_columns(residual.times(kColumns, member, kSquares));
  }
}

// A row with few values has a residual of few dimensions, which is parallel to others by chance.
void add_twins(Cells& residual, const Array& count, const Array& column_weight,
               ResidualSummary& out) {
  const Index n = residual.size(kRows);
  std::vector<Index> rows;
  const double fewest = kLeastTwinShare * count.square().sum() / count.sum();
  for (Index i = 0; i < n; ++i) {
    if (count[i] >= fewest) rows.push_back(i);
  }
  const auto compared = static_cast<Index>(rows.size());
  Matrix probes = Matrix::Zero(n, std::min(kProbes, compared));
  const auto row_of = [&](Index probe) { return rows[probe * compared / probes.cols()]; };
  for (Index p = 0; p < probes.cols(); ++p) probes(row_of(p), p) = 1;
  const Array squared = residual.times(kRows, column_weight.matrix(), kSquares);
  const Array length = (count >= fewest).select(squared.sqrt().max(1e-100), kInfinity);
  const auto cosines_with = [&](const Eigen::ArrayXXd& probed) {
    Matrix cosines =
        residual.times(kRows, (probed.colwise() * column_weight).matrix()).array().colwise() /
        length;
    for (Index p = 0; p < probes.cols(); ++p) {
      cosines.col(p) /= length[row_of(p)];
      cosines(row_of(p), p) = 0;
    }
    return cosines;
  };
  const Eigen::ArrayXXd picked = residual.times(kColumns, probes);
  const Array precision = column_weight * residual.pattern().counts(kColumns);
  const Eigen::ArrayXXd squares = picked.square().colwise() * precision;
  out.twins = cosines_with((squares > kMostTwinSquare).select(0, picked)).colwise().maxCoeff();
  out.mean_square_cosine = cosines_with(picked).squaredNorm() /
                           static_cast<double>(std::max<Index>(compared - 1, 1) * probes.cols());
}

}  // namespace

Array gap_heights(Problem& problem, const Model& model, const Scores& scores) {
  const Index n = problem.size(kRows);
  Matrix z = scores.rows.mean.topLeftCorner(n, model.rank());
  z.rowwise() -= z.colwise().mean().eval();
  const MatrixRef loadings = model.loadings();
  const Array in_gaps =
      -problem.seen.times(kColumns, z, kMarks).cwiseProduct(loadings).rowwise().sum();
  const Array variance =
      product(loadings, cross_product(z, z) / n).cwiseProduct(loadings).rowwise().sum();
  const Array gaps = static_cast<double>(n) - problem.seen.pattern().counts(kColumns);
  return in_gaps / (gaps.max(1.0) * variance.max(1e-200).sqrt());
}

Outliers find_outliers(const Problem& problem, const Model& model, const Scores& scores) {
  const Index pieces = problem.seen.pieces(1);
  std::array<Array, 2> variance = noise_factors(model, scores);
  const bool by_row = problem.groups[kRows].kind() == NoiseKind::own;
  const Array latent_noise = problem.likelihood->latent_noise();
  LineSums squares(problem.seen, kRows, pieces);
  std::vector<std::vector<std::array<double, 4>>> wild(pieces);
  problem.likelihood->read(
      predictions(scores.rows, model.columns, variance), pieces, false,
      [&](Index piece, WorkingRun& cells) {
        const Run& run = cells.run;
        const bool is_judged = problem.likelihood->family_of(run.column).judge_values(cells);
        const double typical = model.row_prior.centre * variance[kColumns][run.column];
        for (Index t = 0; t < run.count; ++t) {
          if (std::isnan(run.values[t])) continue;
          // A latent value counts by its conditional mean.
          const double residual = (cells.value[t] - cells.mean[t]) *
                                  (latent_noise[run.column] > 0 ? cells.weight[t] : 1);
          const double noise = (by_row ? typical : cells.noise[t]) + cells.error[t];
          squares.of(piece)(run.row(t), 0) +=
              std::min(is_judged ? square(cells.z[t]) : square(residual) / noise, kMostSquare);
          if (cells.sound[t] >= 0.5) continue;
          wild[piece].push_back({static_cast<double>(run.row(t)), static_cast<double>(run.column),
                                 problem.standardised.to_data(run.column, cells.mean[t]),
                                 cells.z[t]});
        }
      });
  for (Index piece = 1; piece < pieces; ++piece)
    wild[0].insert(wild[0].end(), wild[piece].begin(), wild[piece].end());
  const Array& count = problem.seen.pattern().counts(kRows);
  Outliers out{squares.total().array() / count, count, Matrix(wild[0].size(), 4)};
  for (Index c = 0; c < out.cells.rows(); ++c)
    out.cells.row(c) = Eigen::Map<Eigen::RowVector4d>(wild[0][c].data());
  return out;
}

ResidualSummary summarise_residuals(Problem& problem, const Model& model, const Scores& scores,
                                    const std::vector<int>& group) {
  Cells residual = problem.cells.less(
      {problem.with_design(scores.projected), model.with_loadings(model.rotation).mean});
  const LineWeights weight{scores.row_variance.head(problem.size(kRows)).inverse(),
                           model.column_variance.inverse()};
  const auto squares = [&](Side side, const Array& across) -> Array {
    return residual.times(side, across.matrix(), kSquares).array() * weight[side];
  };
  ResidualSummary out;
  for (const Side side : kSides) {
    out.counts[side] = problem.counts(side);
    const Array level = squares(other(side), weight[side]) / problem.counts(other(side));
    out.squares[side] = squares(side, weight[other(side)] / level.max(kLeastVariance));
  }
  Cells plain = problem.evened(residual);
  add_offsets(plain, weight, group, out);
  add_twins(plain, problem.seen.pattern().counts(kRows),
            plain.squares(kColumns).max(1e-200).inverse(), out);
  return out;
}

}  // namespace hetpca
