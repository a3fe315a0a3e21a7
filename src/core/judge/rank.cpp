#include "core/judge/rank.h"

#include <cmath>

#include "core/fit/row_systems.h"
#include "core/numeric/float_matrix.h"
#include "core/numeric/lanczos.h"
#include "core/numeric/vectors.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Copies are made this many at a time, and the test may stop after each batch.
constexpr Index kBatch = 10;
/// A statistic this many standard deviations above a batch or more of copies needs no others.
constexpr double kDecisive = 8;
constexpr Stopping kCopyStopping{1e-3, 3};

/// Column j of mu + F E[z].
Vector fitted_column(const Em& em, Index j, Index n) {
  const Model& model = em.estimate().model;
  const Vector loadings = model.factors.row(j).head(model.rank());
  return product(em.posterior().mean.topRows(n), loadings).array() + model.factors(j, model.rank());
}

/// The residual in units of the noise, zero-filled, reduced to its top eigenvalue over the mean.
double residual_statistic(const Cells& cells, const Em& em, FloatMatrix& residual) {
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  const Model& model = em.estimate().model;
  const Array row_scale = model.row_variance.head(n).rsqrt();
  residual.reshape(d, n);
  double energy = 0;
  for (Index j = 0; j < d; ++j) {
    const Column& column = cells.column(j);
    Array value = (Eigen::Map<const Array>(column.cells, n) - column.centre) * column.multiplier;
    value =
        (value - fitted_column(em, j, n).array()) * row_scale / std::sqrt(model.column_variance[j]);
    vectorised([&] { zero_gaps(value.data(), n); });
    energy += value.square().sum();
    Eigen::Map<Eigen::ArrayXf>(residual.row(j), n) = value.cast<float>();
  }
  if (!(energy > 0)) return 0;
  const Array weight = Array::Constant(d, static_cast<double>(std::min(n, d)) / energy);
  Monitor& monitor = cells.team().monitor();
  return leading_eigenpairs(
             [&](const MatrixRef& v) { return residual.gram_times(v, weight, monitor); },
             Matrix::Zero(n, 1), 1, {2e-3, 200})
      .values[0];
}

/// Residuals scaled up by what fitting took from them: 1 / sqrt((1 - h_row) (1 - h_cell)), where
/// h_cell = f' Cov(z) f / (v psi). Gaps stay NaN.
Eigen::MatrixXf restored_residuals(const Cells& cells, const Em& em, bool fit_mean) {
  const Index n = cells.size(kRows);
  const Model& model = em.estimate().model;
  const Index k = model.rank();
  const Array kept = 1 - row_leverage(cells.mask(), em.posterior(), model.row_variance, fit_mean);
  Eigen::MatrixXf out(n, cells.size(kColumns));
  cells.team().for_each(out.cols(), [&](Index j, int /*worker*/) {
    Vector pairs(triangle(k));
    for (Index a = 0; a < k; ++a) {
      for (Index b = 0; b <= a; ++b) {
        pairs[triangle(a, b)] = (a == b ? 1 : 2) * model.factors(j, a) * model.factors(j, b);
      }
    }
    const Array noise = model.row_variance.head(n) * model.column_variance[j];
    const Array leverage =
        product(em.posterior().covariance.topRows(n), pairs).array().col(0) / noise;
    const Vector fitted = fitted_column(em, j, n);
    const Array shrinkage = (kept * (1 - leverage)).max(1e-4).sqrt();
    for (Index i = 0; i < n; ++i) {
      out(i, j) = static_cast<float>((cells.column(j)[i] - fitted[i]) / shrinkage[i]);
    }
  });
  return out;
}

/// Makes copies of the data under the hypothesis that `em` holds all of their components. Each is
/// refitted, so that it loses to the fit what the data lost.
class NullCopies {
 public:
  NullCopies(Cells& cells, const RowLevels& levels, const FitOptions& options, const Em& em)
      : levels_(levels),
        options_(options),
        em_(em),
        monitor_(cells.team().monitor()),
        residuals_(restored_residuals(cells, em, options.scaling.fit_mean)),
        data_(cells.team().size()),
        scratch_(cells.team().size()) {}

  double statistic(Stream stream, int worker) {
    const Index n = residuals_.rows();
    Matrix& data = data_[worker];
    data.resize(n, residuals_.cols());
    Eigen::VectorXf signs(n);
    for (Index j = 0; j < data.cols(); ++j) {
      stream.fill(Distribution::rademacher, signs.data(), n);
      data.col(j) = fitted_column(em_, j, n) + residuals_.col(j).cwiseProduct(signs).cast<double>();
    }
    Team alone(1, monitor_);
    Cells cells(DataView(data.data(), n, data.cols()), unchanged_columns(data.cols()), alone);
    Em refit(cells, levels_, options_.noise.columns, options_.scaling.fit_mean, em_.estimate());
    refit.climb(kCopyStopping);
    return residual_statistic(cells, refit, scratch_[worker]);
  }

 private:
  const RowLevels& levels_;
  const FitOptions& options_;
  const Em& em_;
  Monitor& monitor_;
  Eigen::MatrixXf residuals_;
  std::vector<Matrix> data_;
  std::vector<FloatMatrix> scratch_;
};

// A sequential Monte Carlo test (Besag and Clifford, 1991), which stops as soon as enough copies
// have beaten the data, or the data are far beyond them all.
RankStep test_step(double statistic, NullCopies& null, double level, Stream& keys, Team& team) {
  const auto most = static_cast<Index>(std::ceil(5 / level)) - 1;
  const std::uint64_t key = keys.bits();
  RankStep step{statistic, {}, 1, false};
  for (Index done = 0; done < most;) {
    const Index batch = std::min(kBatch, most - done);
    step.copies.resize(done + batch);
    team.for_each(batch, [&](Index item, int worker) {
      step.copies[done + item] = null.statistic(Stream(key, done + item), worker);
    });
    done += batch;
    const Eigen::Map<const Array> copies(step.copies.data(), done);
    const auto beaten = static_cast<double>((copies >= statistic).count());
    step.p_value = (beaten + 1) / static_cast<double>(done + 1);
    if (beaten + 1 > level * static_cast<double>(most + 1)) return step;
    const double spread = std::sqrt((copies - copies.mean()).square().mean());
    // A lower level needs more copies before their spread can be trusted that far out.
    const bool enough = static_cast<double>(done) * level >= 0.5;
    if (enough && statistic > copies.mean() + kDecisive * spread) break;
  }
  step.accepted = true;
  return step;
}

}  // namespace

RankResult choose_rank(Cells& cells, const RowLevels& levels, const FitOptions& options,
                       double level, std::uint64_t key) {
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  Stream keys(key);
  FloatMatrix scratch;
  RankResult result;
  for (Index rank = 0;; ++rank) {
    Em em = start_em(cells, levels, options, rank);
    em.climb(options.stopping);
    result.components = to_components(em.estimate(), n, d);
    if (rank == options.rank || result.components.noiseless()) return result;
    NullCopies null(cells, levels, options, em);
    result.steps.push_back(
        test_step(residual_statistic(cells, em, scratch), null, level, keys, cells.team()));
    cells.team().monitor().advance();
    if (!result.steps.back().accepted) return result;
  }
}

}  // namespace hetpca
