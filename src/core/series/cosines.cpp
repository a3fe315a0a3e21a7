#include <complex>
#include <map>
#include <unsupported/Eigen/FFT>

#include "core/series/frequencies.h"

namespace hetpca {
namespace {

using Complex = std::complex<double>;

constexpr Index kColumnsTransformed = 4;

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

}  // namespace hetpca
