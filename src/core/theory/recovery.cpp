#include "core/theory/recovery.h"

#include <algorithm>
#include <cmath>

#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// The groups that enter PCA, in units of the largest noise level. Roots are held as offsets from
/// that level, which keeps full precision when a rare, noisy group pulls a root onto its pole.
struct Profile {
  Array share, gain;
  /// v / max v, and 1 minus that.
  Array level, gap;
  /// sqrt(max v)
  double unit = 0;
};

// In a series each group has a part for each band, with the gain w q^2 s and the level
// w q sigma^2 (q lambda + 1 - q), for the spectra s and lambda. Zeros in the gaps add white noise.
Profile make_profile(const Groups& groups, const Array& weight) {
  const Array one = Array::Ones(1);
  const Bands bands = groups.bands.share.size() > 0 ? groups.bands : Bands{one, one, one};
  const Index width = weight.size();
  const Index size = width * bands.share.size();
  Profile profile{Array::Zero(size), Array::Zero(size), {}, {}};
  Array amplitude = Array::Zero(size);
  for (Index at = 0; at < size; ++at) {
    const Index l = at % width;
    const Index b = at / width;
    const double observed = 1 - groups.missing[l];
    if (!(groups.share[l] > 0 && weight[l] > 0 && observed > 0)) continue;
    profile.share[at] = groups.share[l] * bands.share[b];
    profile.gain[at] = weight[l] * square(observed) * bands.signal[b];
    amplitude[at] =
        std::sqrt(weight[l] * observed * (1 + observed * (bands.noise[b] - 1))) * groups.sigma[l];
  }
  profile.unit = amplitude.maxCoeff();
  const Array relative = profile.unit > 0 ? Array(amplitude / profile.unit) : amplitude;
  profile.level = relative.square();
  profile.gap = (1 - relative) * (1 + relative);
  return profile;
}

/// sum p v^2 / (x - v)^2, so that A(x) = 1 - c edge_sum.
double edge_sum(const Profile& noise, double offset) {
  return (noise.share * noise.level.square() / (offset + noise.gap).square()).sum();
}

/// sum p g / (x - v), so that B(x) = 1 - c theta^2 spike_sum.
double spike_sum(const Profile& noise, double offset) {
  return (noise.share * noise.gain / (offset + noise.gap)).sum();
}

/// Largest root of A, in a form that is nearly linear.
double edge_offset(const Profile& noise, double ratio) {
  const Array mass = noise.share * noise.level.square();
  const double root_ratio = std::sqrt(ratio);
  return increasing_root([&](double x) { return 1 / std::sqrt(edge_sum(noise, x)) - root_ratio; },
                         root_ratio * std::sqrt((noise.gap == 0).select(mass, 0.0).sum()),
                         root_ratio * std::sqrt(mass.sum()));
}

/// Largest root of B, for strength = c theta^2.
double spike_offset(const Profile& noise, double strength) {
  const Array mass = noise.share * noise.gain;
  const double low = strength * (noise.gap == 0).select(mass, 0.0).sum();
  return increasing_root([&](double x) { return 1 / spike_sum(noise, x) - strength; },
                         std::max(low, std::numeric_limits<double>::min()), strength * mass.sum());
}

/// C(x) = 1 + c sum p v / (x - v)
double inflation(const Profile& noise, double ratio, double offset) {
  return 1 + ratio * (noise.share * noise.level / (offset + noise.gap)).sum();
}

void add_edge(const Profile& noise, double ratio, double edge, Prediction& out) {
  out.alpha = (1 + edge) * noise.unit * noise.unit;
  out.bulk_edge = out.alpha * inflation(noise, ratio, edge) / ratio;
  out.eigenvalue = out.bulk_edge;
  out.critical_theta = noise.unit / std::sqrt(ratio * spike_sum(noise, edge));
}

/// The limit as the noise vanishes beside the signal.
void add_noiseless_spike(const Profile& noise, double ratio, double theta, Prediction& out) {
  const double gain = (noise.share * noise.gain).sum();
  out.recoverable = true;
  out.recovery = 1;
  out.score_recovery = square((noise.share * noise.gain.sqrt()).sum()) / gain;
  out.eigenvalue = theta * theta * gain;
  out.beta = ratio * out.eigenvalue;
}

void add_spike(const Profile& noise, double ratio, double strength, double edge, Prediction& out) {
  const double spike = spike_offset(noise, strength);
  out.beta = (1 + spike) * noise.unit * noise.unit;
  out.recoverable = spike > edge;
  if (!out.recoverable) return;
  const Array distance = spike + noise.gap;
  const Array response = strength / distance;
  const Array reach = (1 + spike) / distance;
  const double a = 1 - ratio * (noise.share * (noise.level / distance).square()).sum();
  const double c = inflation(noise, ratio, spike);
  const Array amplitude = noise.share * noise.gain.sqrt();
  out.recovery = std::clamp(a / (noise.share * noise.gain * response * reach).sum(), 0.0, 1.0);
  out.score_recovery = (amplitude * response).sum() * (amplitude * reach).sum() * out.recovery / c;
  out.eigenvalue = out.beta * c / ratio;
}

}  // namespace

Prediction predict_recovery(double ratio, double theta, const Groups& groups) {
  Prediction out;
  out.weight = group_weights(groups, theta);
  const Profile noise = make_profile(groups, out.weight);
  if ((noise.share == 0).all()) return out;
  double edge = 0;
  if (noise.unit > 0) {
    edge = edge_offset(noise, ratio);
    add_edge(noise, ratio, edge, out);
  } else {
    out.critical_theta = 0;
  }
  if (theta == 0) return out;
  const double strength = ratio * square(theta / noise.unit);
  if (strength > 1e290) {
    add_noiseless_spike(noise, ratio, theta, out);
  } else {
    add_spike(noise, ratio, strength, edge, out);
  }
  return out;
}

SecularValues secular_values(double ratio, double theta, const Groups& groups, const Array& x) {
  const Profile noise = make_profile(groups, group_weights(groups, theta));
  const double unit = noise.unit > 0 ? square(noise.unit) : 1;
  SecularValues out{Array(x.size()), Array(x.size()), Array((noise.share > 0).count())};
  for (Index i = 0; i < x.size(); ++i) {
    const double offset = x[i] / unit - 1;
    out.a[i] = 1 - ratio * edge_sum(noise, offset);
    out.b[i] = 1 - ratio * square(theta) / unit * spike_sum(noise, offset);
  }
  for (Index l = 0, found = 0; l < noise.share.size(); ++l) {
    if (noise.share[l] > 0) out.poles[found++] = noise.level[l] * unit;
  }
  return out;
}

}  // namespace hetpca
