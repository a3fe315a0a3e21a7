#include "core/series/frequencies.h"

#include <algorithm>
#include <map>

// The cosine transform nearly decorrelates a stationary series whose spectrum is not steep. So all
// else goes first: wild rows, uneven steps, the spectrum's peaks, and noise whose level changes.
namespace hetpca {
namespace {

/// The noise is read in what this many components leave, of up to this many columns.
constexpr Index kSetAside = 3, kMostColumnsRead = 200;
/// Its level near a row is the mean of this many cells and rows, or more.
constexpr Index kCellsPerLevel = 200, kFewestNeighbours = 5;
/// Levels are evened out only if their variance is this many times what chance gives.
constexpr double kUnevenLevels = 2;
/// A row is wild if its mean square is this many times that level, plus the second over the
/// columns.
constexpr double kWildRow = 2, kWildRowChance = 30;
/// A kind of step has a level too, which is shrunk towards the others by this many cells.
constexpr double kCellsPerKind = 40;
/// Peaks are flattened by an autoregression of up to this order, which holds two years of months,
/// with this many rows for each coefficient. Its last one is this many standard errors from 0.
constexpr Index kMostLags = 26, kRowsPerLag = 6;
constexpr double kLeastPartial = 4, kMostPartial = 0.999;
/// Noise with a lag-one correlation above this may be a walk.
constexpr double kWalking = 0.7;

Matrix at_unit_length(const Matrix& x) {
  return x.array().rowwise() / x.colwise().norm().array().max(1e-100).eval();
}

/// Some columns, each less its series' means.
Matrix sample_of(const MatrixRef& x, const Order& order) {
  const Index count = std::min(x.cols(), kMostColumnsRead);
  Matrix some(x.rows(), count);
  for (Index c = 0; c < count; ++c) some.col(c) = x.col(c * x.cols() / count);
  for (const Range& series : order.series()) {
    auto own = some.middleRows(series.first, series.count);
    own.rowwise() -= own.colwise().mean().eval();
  }
  return at_unit_length(some);
}

Matrix picked_rows(const MatrixRef& x, const Rows& rows) {
  return Matrix::NullaryExpr(static_cast<Index>(rows.size()), x.cols(),
                             [&](Index t, Index j) { return x(rows[t], j); });
}

/// Each row less its prediction from the one before, at unit variance.
Matrix innovations(Matrix x, const Order& order, const Autoregression& process) {
  const Array correlation =
      Array::NullaryExpr(x.rows(), [&](Index t) { return process.correlation(order.step(t)); });
  const Array scale = (1 - correlation.square()).rsqrt();
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = x.rows(); t-- > 1;)
      x(t, j) = scale[t] * (x(t, j) - correlation[t] * x(t - 1, j));
  }
  return x;
}

/// Each row's sum of squares outside the leading components, over the mean one. Those are found
/// with all rows at one length, so that no wild row is among them.
Array noise_by_row(const Matrix& sample) {
  const Matrix x = at_unit_length(sample);
  const Array length = x.rowwise().norm().array().max(1e-100);
  const Matrix left = leading_part_of(x.array().colwise() / length, kSetAside).residual;
  const Array squares = (left.rowwise().norm().array() * length).square() + 1e-100;
  return squares / squares.mean();
}

/// The mean `noise` of the rows whose steps are within a factor of sqrt(2), for each row.
Array noise_by_step(const Array& noise, const Order& order, Index columns) {
  const auto kind = [&](Index t) { return std::round(2 * std::log2(order.step(t))); };
  std::map<double, std::array<double, 2>> by_kind;
  for (Index t = 0; t < noise.size(); ++t) {
    by_kind[kind(t)][0] += noise[t];
    ++by_kind[kind(t)][1];
  }
  const double prior = kCellsPerKind / static_cast<double>(columns);
  return Array::NullaryExpr(noise.size(), [&](Index t) {
    const auto [sum, rows] = by_kind[kind(t)];
    return (sum + prior) / (rows + prior);
  });
}

using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;

struct LocalNoise {
  /// The mean of each row's neighbours, or of all rows if chance explains how those means differ.
  Array level;
  Flags is_wild;
};

LocalNoise local_noise(const Array& noise, Index columns) {
  const Index n = noise.size();
  const Index width =
      std::min(std::max(divide_up(kCellsPerLevel, columns), kFewestNeighbours) | 1, n);
  const double wild = kWildRow + kWildRowChance / static_cast<double>(columns);
  Array level(n);
  Array sorted(width);
  for (Index t = 0; t < n; ++t) {
    sorted = noise.segment(std::clamp<Index>(t - width / 2, 0, n - width), width);
    std::nth_element(sorted.data(), sorted.data() + width / 2, sorted.data() + width);
    level[t] = sorted.min(wild * sorted[width / 2]).mean();
  }
  const Flags is_wild = noise > wild * level;
  const double by_chance = (noise.min(wild * level) - level).square().mean() /
                           static_cast<double>(std::max<Index>(width - 1, 1));
  if ((level - level.mean()).square().mean() < kUnevenLevels * by_chance)
    level.setConstant(level.mean());
  return {std::move(level), is_wild};
}

Rows usual_rows(const Matrix& sample, const Order& order) {
  const Array noise = noise_by_row(innovations(sample, order, fit_autoregression(sample, order)));
  const LocalNoise found =
      local_noise(noise / noise_by_step(noise, order, sample.cols()), sample.cols());
  Rows out;
  for (int t = 0; t < order.size(); ++t) {
    if (!found.is_wild[t] || order.step(t) == kInfinity) out.push_back(t);
  }
  return out;
}

/// Makes the series that would have had the same innovations at even steps.
void even_out_steps(Matrix& x, const Matrix& sample, const Order& order) {
  const Autoregression process = fit_autoregression(sample, order);
  const Array level =
      noise_by_step(noise_by_row(innovations(sample, order, process)), order, sample.cols());
  x = innovations(std::move(x), order, process);
  const Array fresh = ((1 - square(process.phi)) / level).sqrt();
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = 1; t < x.rows(); ++t) {
      if (order.step(t) < kInfinity) x(t, j) = process.phi * x(t - 1, j) + fresh[t] * x(t, j);
    }
  }
}

/// One stage of the lattice filter: takes the errors of predicting a value from the `lag` - 1
/// before it, and from those after it, to one lag more.
void reflect(double* forward, double* backward, const Order& order, Index lag, double partial) {
  for (const Range& series : order.series()) {
    for (Index t = series.end() - 1; t >= series.first + lag; --t) {
      backward[t] = backward[t - 1] - partial * forward[t];
      forward[t] -= partial * backward[t - 1];
    }
  }
}

/// The partial autocorrelations of all columns together, by Burg's method. A cycle that is one
/// component is signal, so the leading one counts only in the first: it takes a walk's slowest
/// part.
std::vector<double> partial_autocorrelations(const Matrix& sample, const Order& order) {
  const double first = fit_autoregression(sample, order).phi;
  Matrix forward = leading_part_of(sample, 1).residual;
  Matrix backward = forward;
  const auto usual_length = static_cast<Index>(order.size() / order.series().size());
  std::vector<double> out;
  std::size_t needed = 0;
  for (Index lag = 1; lag <= std::min(kMostLags, usual_length / kRowsPerLag); ++lag) {
    Array products = Array::Zero(forward.cols());
    Array squares = Array::Constant(forward.cols(), 1e-100);
    for (const Range& series : order.series()) {
      if (series.count <= lag) continue;
      const auto later = forward.middleRows(series.first + lag, series.count - lag);
      const auto earlier = backward.middleRows(series.first + lag - 1, series.count - lag);
      products += later.cwiseProduct(earlier).colwise().sum().transpose().array();
      squares +=
          (later.colwise().squaredNorm() + earlier.colwise().squaredNorm()).transpose().array() / 2;
    }
    out.push_back(std::clamp((products / squares).mean(), -kMostPartial, kMostPartial));
    if (lag == 1 && out[0] > kWalking) out[0] = std::max(out[0], first);
    // Taking off the means lowers each by about 1 / length.
    const double error = 1 / std::sqrt(forward.size()) + 0.5 / static_cast<double>(usual_length);
    if (std::abs(out.back()) > kLeastPartial * error) needed = out.size();
    for (Index j = 0; j < forward.cols(); ++j)
      reflect(&forward(0, j), &backward(0, j), order, lag, out.back());
  }
  out.resize(needed);
  return out;
}

/// Replaces the rows by the errors of their predictions. The first of each series have none, and
/// are dropped. Gives the series that are left.
std::vector<Range> flatten(Matrix& x, const std::vector<double>& partials, const Order& order,
                           Team& team) {
  team.for_each(x.cols(), [&](Index j, int /*worker*/) {
    Vector backward = x.col(j);
    Index lag = 0;
    for (const double partial : partials) reflect(&x(0, j), backward.data(), order, ++lag, partial);
  });
  Rows kept;
  std::vector<Range> left;
  for (const Range& series : order.series()) {
    const Index count = series.count - static_cast<Index>(partials.size());
    if (count > 0) left.push_back({static_cast<Index>(kept.size()), count});
    for (Index t = series.end() - count; t < series.end(); ++t) kept.push_back(static_cast<int>(t));
  }
  x = picked_rows(x, kept);
  return left;
}

/// Drops one row for each column from `first` on, after Householder's reflection has gathered all
/// of that column in it. Gives the other columns.
Matrix without_design(Matrix x, Index first) {
  Index left = x.rows();
  for (Index c = first; c < x.cols() && left > 2; ++c) {
    Index pivot = 0;
    Vector normal = x.col(c).head(left);
    normal.cwiseAbs().maxCoeff(&pivot);
    normal[pivot] += std::copysign(normal.norm(), normal[pivot]);
    normal /= std::max(normal.norm(), 1e-300);
    x.topRows(left) -= product(2 * normal, cross_product(normal, x.topRows(left)));
    x.row(pivot) = x.row(--left);
  }
  return x.topLeftCorner(left, first);
}

}  // namespace

// The design goes through the same map as the data.
Matrix independent_rows(const Matrix& table, const Matrix& design, const Order& whole, Team& team) {
  const Rows usual = usual_rows(sample_of(table, whole), whole);
  const Order order = whole.among(usual);
  const Index d = table.cols();
  Matrix x(order.size(), d + design.cols());
  x.leftCols(d) = picked_rows(table, usual);
  x.rightCols(design.cols()) = picked_rows(design, usual);
  if (!order.is_even()) even_out_steps(x, sample_of(x.leftCols(d), order), order);
  Matrix sample = sample_of(x.leftCols(d), order);
  const std::vector<double> partials = partial_autocorrelations(sample, order);
  const std::vector<Range> series = flatten(x, partials, order, team);
  flatten(sample, partials, order, team);
  const Array noise = noise_by_row(sample);
  const LocalNoise local = local_noise(noise, sample.cols());
  x.array().colwise() *= local.is_wild.select(noise, local.level).rsqrt().eval();
  take_cosines(x, series, team);
  return without_design(std::move(x), d);
}

}  // namespace hetpca
