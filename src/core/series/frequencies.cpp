#include "core/series/frequencies.h"

#include <complex>
#include <map>
#include <unsupported/Eigen/FFT>

// The cosine transform nearly decorrelates any stationary series. So what is not stationary goes
// first: uneven steps, and noise whose level changes with time in all columns at once.
namespace hetpca {
namespace {

using Complex = std::complex<double>;

constexpr double kPi = 3.141592653589793;
constexpr Index kColumnsTransformed = 4;
/// The noise is read in what this many components leave, of up to this many columns.
constexpr Index kSetAside = 3, kMostColumnsRead = 200;
/// Its level is the mean of this many cells or more, from neighbouring rows or rows of like steps.
constexpr Index kCellsPerLevel = 400;
/// A row whose own mean square is this many times that level, and beyond chance, is brought down.
constexpr double kWildRow = 2, kWildRowChance = 30;

/// Bluestein's method, for any length n. Since k (2 t + 1) = k + k^2 + t^2 - (k - t)^2, the sums of
/// x_t exp(-i pi k (2 t + 1) / 2 n) are one convolution.
class CosineTransform {
 public:
  explicit CosineTransform(Index n) : before_(n), after_(n) {
    const auto turn = [n](Index angle) {
      return std::polar(1.0,
                        -kPi * static_cast<double>(angle % (4 * n)) / static_cast<double>(2 * n));
    };
    Index size = 2;
    while (size < 2 * n) size *= 2;
    std::vector<Complex> kernel(size);
    for (Index t = 0; t < n; ++t) {
      before_[t] = turn(t * t);
      after_[t] = turn(t * t + t) * std::sqrt((t == 0 ? 1.0 : 2.0) / static_cast<double>(n));
      kernel[t] = kernel[(size - t) % size] = std::conj(before_[t]);
    }
    Eigen::FFT<double>().fwd(kernel_, kernel);
  }

  void apply(double* x, Eigen::FFT<double>& fft) const {
    std::vector<Complex> values(kernel_.size());
    std::vector<Complex> spectrum;
    for (std::size_t t = 0; t < before_.size(); ++t) values[t] = x[t] * before_[t];
    fft.fwd(spectrum, values);
    for (std::size_t k = 0; k < spectrum.size(); ++k) spectrum[k] *= kernel_[k];
    fft.inv(values, spectrum);
    for (std::size_t k = 0; k < after_.size(); ++k) x[k] = (after_[k] * values[k]).real();
  }

 private:
  std::vector<Complex> before_, after_, kernel_;
};

/// Each row less its prediction from the one before, at unit variance.
void take_innovations(Matrix& x, const Order& order, const Autoregression& process) {
  const Array correlation =
      Array::NullaryExpr(x.rows(), [&](Index t) { return process.correlation(order.step(t)); });
  const Array scale = (1 - correlation.square()).rsqrt();
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = x.rows(); t-- > 1;)
      x(t, j) = scale[t] * (x(t, j) - correlation[t] * x(t - 1, j));
  }
}

/// Some columns, less each series' own means and less the leading components.
Matrix noise_in(const Matrix& x, const Order& order) {
  const Index count = std::min(x.cols(), kMostColumnsRead);
  Matrix some(x.rows(), count);
  for (Index c = 0; c < count; ++c) some.col(c) = x.col(c * x.cols() / count);
  for (const Range& series : order.series()) {
    auto own = some.middleRows(series.first, series.count);
    own.rowwise() -= own.colwise().mean().eval();
  }
  some.array().rowwise() /= some.colwise().norm().array().max(1e-100).eval();
  return leading_part_of(some, kSetAside).residual;
}

/// Each row's variance, from the innovations of the noise: by its kind of step, then by its
/// neighbourhood, and then by itself.
Array noise_levels(Matrix innovations, const Order& order) {
  const Index n = innovations.rows();
  innovations.array().rowwise() /= innovations.colwise().norm().array().max(1e-100).eval();
  Array own = innovations.rowwise().squaredNorm().array() + 1e-100;
  own /= own.mean();
  const auto columns = static_cast<double>(innovations.cols());
  const double prior_rows = kCellsPerLevel / columns / 10;
  const auto kind = [&](Index t) { return std::round(2 * std::log2(order.step(t))); };
  std::map<double, std::array<double, 2>> by_step;
  for (Index t = 0; t < n; ++t) {
    by_step[kind(t)][0] += own[t];
    ++by_step[kind(t)][1];
  }
  Array level = Array::NullaryExpr(n, [&](Index t) {
    const auto [sum, rows] = by_step[kind(t)];
    return (sum + prior_rows) / (rows + prior_rows);
  });
  own /= level;
  const Index width = std::min(divide_up(kCellsPerLevel, innovations.cols()) | 1, n);
  const double wild = kWildRow + kWildRowChance / columns;
  const Array tame = own.min(wild);
  for (Index t = 0; t < n; ++t) {
    const double near = tame.segment(std::clamp<Index>(t - width / 2, 0, n - width), width).mean();
    level[t] *= own[t] > wild * near ? own[t] : near;
  }
  return level;
}

/// Householder's reflection of the rows that gathers all of one column in row `pivot`.
void gather_column(Eigen::Ref<Matrix> x, Index column, Index pivot) {
  Vector normal = x.col(column);
  normal[pivot] += std::copysign(normal.norm(), normal[pivot]);
  if (normal.isZero(0)) return;
  normal.normalize();
  for (Index j = 0; j < x.cols(); ++j) x.col(j) -= 2 * normal.dot(x.col(j)) * normal;
}

}  // namespace

void take_cosines(Matrix& x, const std::vector<Range>& rows, Team& team) {
  std::map<Index, CosineTransform> by_length;
  for (const Range& some : rows) by_length.try_emplace(some.count, some.count);
  std::vector<Eigen::FFT<double>> ffts(team.size());
  team.for_ranges(x.cols(), kColumnsTransformed, [&](Range columns, int worker) {
    for (Index j = columns.first; j < columns.end(); ++j) {
      for (const Range& some : rows)
        by_length.at(some.count).apply(&x(some.first, j), ffts[worker]);
    }
  });
}

// A column of ones and the design go through the same map as the data.
Matrix independent_rows(const Matrix& x, const Matrix& design, const Order& order, Team& team) {
  const Index d = x.cols();
  Matrix all(x.rows(), d + 1 + design.cols());
  all.leftCols(d) = x;
  all.col(d).setOnes();
  all.rightCols(design.cols()) = design;
  Matrix noise = noise_in(x, order);
  const Autoregression process = fit_autoregression(noise, order);
  take_innovations(noise, order, process);
  take_innovations(all, order, process);
  all.array().colwise() *= noise_levels(std::move(noise), order).rsqrt().eval();
  // Each series' mean becomes its first row, and its other rows become frequencies.
  std::vector<Range> rest;
  for (const Range& series : order.series()) {
    gather_column(all.middleRows(series.first, series.count), d, 0);
    if (series.count > 1) rest.push_back({series.first + 1, series.count - 1});
  }
  take_cosines(all, rest, team);
  Index left = x.rows();
  for (Index c = d + 1; c < all.cols() && left > 2; ++c) {
    Index pivot = 0;
    all.col(c).head(left).cwiseAbs().maxCoeff(&pivot);
    gather_column(all.topRows(left), c, pivot);
    all.row(pivot) = all.row(--left);
  }
  return all.topLeftCorner(left, d);
}

}  // namespace hetpca
