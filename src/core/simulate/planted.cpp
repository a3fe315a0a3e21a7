#include "core/simulate/planted.h"

#include <cmath>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

Matrix draw_matrix(Distribution distribution, Index rows, Index columns, Stream& stream) {
  Eigen::MatrixXf draws(rows, columns);
  stream.fill(distribution, draws.data(), draws.size());
  return draws.cast<double>();
}

/// Turns independent values of variance 1 into an autoregression of variance 1.
template <class Values>
void make_persistent(Values&& x, double phi) {
  using Number = typename std::decay_t<Values>::Scalar;
  const double fresh = std::sqrt((1 - phi) * (1 + phi));
  for (Index t = 1; t < x.size() && phi != 0; ++t)
    x[t] = static_cast<Number>(phi * x[t - 1] + fresh * x[t]);
}

Planted plant(const Scenario& scenario, const Distributions& distributions, Stream& stream) {
  const Index k = scenario.theta.size();
  Planted truth;
  truth.rotation = draw_matrix(distributions.loading, static_cast<Index>(scenario.d), k, stream);
  orthonormalise(truth.rotation, 0, k);
  truth.scores =
      draw_matrix(distributions.score, static_cast<Index>(scenario.rows.sum()), k, stream);
  for (Index c = 0; c < k; ++c)
    make_persistent(truth.scores.col(c), scenario.autocorrelation.signal);
  return truth;
}

/// row = keep * row + amount * direction
HETPCA_INLINE void mix(float* row, float keep, const float* direction, float amount, Index count) {
  Index j = 0;
  for (; j + 8 <= count; j += 8) {
    *lanes(row + j) = keep * *lanes(row + j) + amount * *lanes(direction + j);
  }
  for (; j < count; ++j) row[j] = keep * row[j] + amount * direction[j];
}

}  // namespace

Array per_row(const Scenario& scenario, const Array& per_group) {
  Array out(static_cast<Index>(scenario.rows.sum()));
  Index first = 0;
  for (Index l = 0; l < per_group.size(); ++l) {
    const auto rows = static_cast<Index>(scenario.rows[l]);
    out.segment(first, rows).setConstant(per_group[l]);
    first += rows;
  }
  return out;
}

Array group_units(const Scenario& scenario) {
  return scenario.sigma.max(scenario.theta.maxCoeff()).max(std::numeric_limits<double>::min());
}

Planted draw_single(const Scenario& scenario, const Distributions& distributions, Stream& stream,
                    FloatMatrix& x, Monitor& monitor) {
  Planted truth = plant(scenario, distributions, stream);
  const Eigen::MatrixXf rotation = truth.rotation.cast<float>();
  const Array unit = per_row(scenario, group_units(scenario));
  const Array sigma = per_row(scenario, scenario.sigma);
  x.reshape(unit.size(), rotation.rows());
  const auto phi = static_cast<float>(scenario.autocorrelation.noise);
  std::vector<float> last_noise(x.columns());
  for (Index i = 0; i < x.rows(); ++i) {
    monitor.check();
    stream.fill(distributions.noise, x.row(i), x.columns());
    if (phi != 0) {
      const float fresh = i == 0 ? 1 : std::sqrt((1 - phi) * (1 + phi));
      vectorised([&] { mix(x.row(i), fresh, last_noise.data(), phi, x.columns()); });
      std::copy_n(x.row(i), x.columns(), last_noise.begin());
    }
    for (Index c = 0; c < rotation.cols(); ++c) {
      const auto keep = static_cast<float>(c == 0 ? sigma[i] / unit[i] : 1);
      const auto amount = static_cast<float>(scenario.theta[c] / unit[i] * truth.scores(i, c));
      vectorised([&] { mix(x.row(i), keep, &rotation(0, c), amount, x.columns()); });
    }
  }
  return truth;
}

Planted draw_double(const Scenario& scenario, const Distributions& distributions, Stream& stream,
                    Eigen::Map<Matrix>& x, Monitor& monitor) {
  Planted truth = plant(scenario, distributions, stream);
  const Array sigma = per_row(scenario, scenario.sigma);
  Eigen::ArrayXf noise(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    monitor.check();
    stream.fill(distributions.noise, noise.data(), noise.size());
    make_persistent(noise, scenario.autocorrelation.noise);
    float* group = noise.data();
    for (Index l = 0; l < scenario.rows.size(); ++l) {
      const auto rows = static_cast<Index>(scenario.rows[l]);
      stream.hide(group, rows, scenario.missing[l], std::nanf(""));
      group += rows;
    }
    x.col(j) = sigma * noise.cast<double>();
    for (Index c = 0; c < scenario.theta.size(); ++c) {
      x.col(j) += scenario.theta[c] * truth.rotation(j, c) * truth.scores.col(c);
    }
  }
  return truth;
}

}  // namespace hetpca
