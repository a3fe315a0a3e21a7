#ifndef HETPCA_CORE_AUTOCORRELATION_H
#define HETPCA_CORE_AUTOCORRELATION_H

#include <cmath>

#include "core/types.h"

namespace hetpca {

/// The lag-one correlations of scores and of noise that are first-order autoregressions. Each group
/// of rows is one stretch of time.
struct Autocorrelation {
  double signal = 0, noise = 0;

  bool is_zero() const { return signal == 0 && noise == 0; }
};

/// Frequencies in bands. A band has this `share` of them, and their mean variances.
struct Bands {
  Array share, signal, noise;
};

/// The bands are narrow where the spectra are steep: each holds an equal part of the mean of the
/// flat spectrum and the other two.
inline Bands frequency_bands(const Autocorrelation& phi, Index count) {
  const auto below = [](double frequency, double of) {
    return 2 / kPi *
           std::atan2((1 + of) * std::sin(frequency / 2), (1 - of) * std::cos(frequency / 2));
  };
  Bands out{Array(count), Array(count), Array(count)};
  double last = 0;
  for (Index b = 0; b < count; ++b) {
    const double wanted = 3 * static_cast<double>(b + 1) / static_cast<double>(count);
    double edge = kPi;
    for (double step = (edge - last) / 2; b + 1 < count && step > 1e-6 * (edge - last); step /= 2) {
      const double trial = edge - step;
      if (below(trial, 0) + below(trial, phi.signal) + below(trial, phi.noise) > wanted)
        edge = trial;
    }
    out.share[b] = (edge - last) / kPi;
    out.signal[b] = (below(edge, phi.signal) - below(last, phi.signal)) / out.share[b];
    out.noise[b] = (below(edge, phi.noise) - below(last, phi.noise)) / out.share[b];
    last = edge;
  }
  return out;
}

}  // namespace hetpca

#endif
