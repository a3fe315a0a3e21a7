#include "core/simulate/design.h"

#include <cmath>
#include <utility>

#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// Zeros in the gaps tilt the axes by a squared angle of about 6 times this share's square.
constexpr double kNotableTilt = 0.01;
/// The tilt takes time in proportion to d, and past this only a vast range of signals makes it
/// show.
constexpr double kMostTiltedColumns = 2000;
/// A noiseless group weighs as one with this share of the strongest amplitude.
constexpr double kLeastWeighedNoise = 1e-7;

/// The sampler's time grows with the bands, and this many leave an error of about 0.005.
constexpr Index kStudyBands = 12;

/// Systematic rounding: each count keeps its mean, and a whole total is kept exactly.
Array round_at_random(const Array& exact, double uniform) {
  Array rows = exact.floor();
  double carried = uniform;
  for (Index l = 0; l < exact.size(); ++l) {
    carried += exact[l] - rows[l];
    if (carried < 1) continue;
    carried -= 1;
    rows[l] += 1;
  }
  return rows;
}

/// Ties go to the earlier group.
Array largest_remainder(const Array& exact, double n) {
  Array rows = exact.floor();
  std::vector<Index> order;
  order_by_strength(exact - rows, order);
  double left = n - rows.sum();
  for (const Index l : order) rows[l] += left-- > 0 && exact[l] > 0 ? 1 : 0;
  return rows;
}

/// What zeros in the gaps add to the covariance's diagonal, over the signal's gain, in columns
/// whose signal has these variances. The mean is m / q times that. The scatter is that of the
/// number of cells seen: 3 q m (sigma^2 + signal)^2 from each row, beyond what complete data have.
Vector diagonal_error(const Scenario& study, const Array& signal, double unit, Stream& stream) {
  const Array observed = 1 - study.missing;
  const Array weight = study.weight.rowwise().mean();
  const Array share = weight / (study.rows * weight * observed.square()).sum();
  const Array lost = study.rows * share * observed * study.missing;
  const Array noise = (study.sigma / unit).square();
  return signal.unaryExpr([&](double variance) {
    const double scatter = std::sqrt(3 * (lost * share * (noise + variance).square()).sum());
    return lost.sum() * variance + scatter * stream.normal();
  });
}

// Zero-filled data have the covariance U Theta^2 U' plus an uneven diagonal, whose leading
// eigenvectors are planted in place of U. The diagonal's mean is counted as noise.
void tilt_axes(Scenario& study, Stream& stream) {
  const auto d = static_cast<Index>(study.d);
  const Index k = study.theta.size();
  std::vector<Index> order;
  order_by_strength(study.theta, order);
  const double unit = study.theta[order[0]];
  Matrix axes = Matrix::NullaryExpr(d, k, [&] { return stream.normal(); });
  orthonormalise(axes, 0, k);
  Matrix loadings = axes;
  for (Index place = 0; place < k; ++place) loadings.col(place) *= study.theta[order[place]] / unit;
  Vector diagonal = diagonal_error(study, loadings.rowwise().squaredNorm(), unit, stream);
  diagonal.array() -= diagonal.minCoeff();
  const Eigenpairs found = leading_eigenpairs(
      [&](const MatrixRef& vectors) -> Matrix {
        return product(loadings, cross_product(loadings, vectors)) +
               diagonal.asDiagonal() * vectors;
      },
      axes, k, {1e-3, 100});
  study.cosines = cross_product(axes, found.vectors);
  // Equal amplitudes would be matched by their positions, so the order is kept strict.
  double before = kInfinity;
  for (Index place = 0; place < k; ++place) {
    const double variance = std::max(found.values[place] - diagonal.mean(), 1e-30);
    before = study.theta[order[place]] = std::min(unit * std::sqrt(variance), (1 - 1e-12) * before);
  }
}

// A gap takes away its cell's signal, which acts as noise of variance m sum(theta^2) / d. A
// component's own is three times its part of that, since it is largest in the rows that count most.
void add_zero_fill_error(Scenario& study, Stream& stream) {
  const Array observed = 1 - study.missing;
  const Array mass = study.rows * observed * study.weight.rowwise().mean().array();
  const double gain = (mass * observed).sum();
  const double odds = (mass * study.missing).sum() / gain;
  const double signal = study.theta.matrix().stableNorm();
  if (!(odds > 0) || signal == 0) return;
  const double weakest = (study.theta > 0).select(study.theta, signal).minCoeff();
  const Index k = study.theta.size();
  study.cosines = Matrix::Identity(k, k);
  if (odds * square(signal / weakest) > kNotableTilt * study.d && study.d <= kMostTiltedColumns) {
    tilt_axes(study, stream);
  }
  const Array lost = signal * (study.missing / study.d).sqrt();
  study.sigma = study.sigma.binaryExpr(lost, [](double a, double b) { return std::hypot(a, b); });
  const double own = (mass.square() / study.rows.max(1) * observed * study.missing).sum();
  study.cosines /= std::sqrt(1 + 2 * own / square(gain));
}

// The likelihood weighs a zero-filled row by 1 / (s^2 (q theta^2 + s^2)), for its fitted noise s.
void weigh_as_fitted(Scenario& study, Analysis analysis) {
  const Array observed = 1 - study.missing;
  const Array given = study.weight.col(0);
  const Array cells = study.rows * observed * given;
  if (!(cells.sum() > 0)) return;
  const double unit = std::max({study.theta.maxCoeff(), study.sigma.maxCoeff(), 1e-300});
  Array noise = (study.sigma / unit).max(kLeastWeighedNoise).square();
  if (analysis == Analysis::pooled_fit) noise.setConstant((cells * noise).sum() / cells.sum());
  for (Index c = 0; c < study.theta.size(); ++c) {
    const Array precision = (noise * (observed * square(study.theta[c] / unit) + noise)).inverse();
    study.weight.col(c) = given * (precision / (cells > 0).select(precision, 0.0).maxCoeff());
  }
}

// The mean costs each column one of its observed rows. With gaps, so does each other component, and
// the scatter in how much of a component's scores each column sees costs up to three more.
void spend_rows_on_fit(Scenario& study, double uniform) {
  const Array observed = 1 - study.missing;
  const Array mass = study.rows * observed * study.weight.rowwise().mean().array();
  if (!(mass.sum() > 0)) return;
  const Array snr = (study.theta.minCoeff() / study.sigma.max(1e-300)).min(1e100).square();
  const double clarity = 1 - 1 / (1 + (study.rows * observed * snr).sum() / study.d);
  const Array odds = study.missing / observed.max(1e-300);
  const Array lost = 1 + odds * (1 + clarity * static_cast<double>(study.theta.size() + 2));
  const Array left = study.rows - (mass > 0).select(mass / mass.sum() * lost, 0.0);
  study.rows = round_at_random(left.max(0), uniform);
}

// A band's rows have the scores' variance s and the noise's lambda, which is as if they had scores
// of variance 1, noise lambda / s and weight s. The mean that a fit spends is the lowest frequency.
void split_by_frequency(Scenario& study, Analysis analysis, double uniform) {
  const Bands bands = frequency_bands(std::exchange(study.autocorrelation, {}), kStudyBands);
  const Scenario whole = study;
  const Index size = whole.rows.size() * kStudyBands;
  study.rows = study.sigma = study.missing = Array(size);
  study.weight.resize(size, whole.weight.cols());
  const double spent =
      analysis == Analysis::zero_fill ? 0 : 1 / (std::max(whole.rows.sum(), 1.0) + 1);
  for (Index at = 0; at < size; ++at) {
    const Index l = at / kStudyBands;
    const Index b = at % kStudyBands;
    const double unspent = std::clamp(bands.share.head(b + 1).sum() - spent, 0.0, bands.share[b]);
    study.rows[at] = whole.rows[l] * unspent / (1 - spent);
    const double noise = 1 + (1 - whole.missing[l]) * (bands.noise[b] - 1);
    study.sigma[at] = whole.sigma[l] * std::sqrt(noise / bands.signal[b]);
    study.weight.row(at) = whole.weight.row(l) * bands.signal[b];
  }
  study.rows = round_at_random(study.rows, uniform);
}

}  // namespace

Scenario draw_study(const Design& design, Stream& stream) {
  const double whole = std::floor(design.n);
  const double n = whole + (stream.uniform() < design.n - whole ? 1 : 0);
  const Array exact = n * design.share / design.share.sum();
  const double uniform = stream.uniform();
  Array rows = largest_remainder(exact, n);
  if ((rows == 0 && exact > 0).any()) rows = round_at_random(exact, uniform);
  if (design.analysis != Analysis::zero_fill)
    rows = (design.weight.col(0).array() > 0).select(rows, 0.0);
  return {design.d,       design.theta,  rows, design.sigma,
          design.missing, design.weight, {},   design.autocorrelation};
}

// A pair of observed cells carries the signal, and one carries the noise: gains w q^2, levels
// w q sigma^2.
Scenario stand_in(Scenario study, Analysis analysis, Stream& stream) {
  if (analysis == Analysis::zero_fill) {
    add_zero_fill_error(study, stream);
  } else {
    weigh_as_fitted(study, analysis);
    spend_rows_on_fit(study, stream.uniform());
  }
  const Array observed = 1 - study.missing;
  study.weight.array().colwise() *= observed.square();
  study.sigma = (observed > 0).select(study.sigma / observed.sqrt(), 0.0);
  if (!study.autocorrelation.is_zero()) split_by_frequency(study, analysis, stream.uniform());
  study.missing.setZero();
  return study;
}

}  // namespace hetpca
