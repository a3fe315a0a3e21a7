#ifndef HETPCA_CORE_RANDOM_STREAM_H
#define HETPCA_CORE_RANDOM_STREAM_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace hetpca {

/// Each has mean 0 and variance 1.
enum class Distribution { gaussian, rademacher, uniform, laplace };

/// 64 random bits that depend on the three arguments alone.
std::uint64_t hashed_bits(std::uint64_t key, std::uint64_t first, std::uint64_t second);

/// Four interleaved xoshiro256++ generators (Blackman and Vigna, 2021). A stream depends only on
/// its key and its two indices, so the thread that runs a work item cannot change its draws.
class Stream {
 public:
  explicit Stream(std::uint64_t key, std::uint64_t first = 0, std::uint64_t second = 0);

  std::uint64_t bits();
  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  std::ptrdiff_t below(std::ptrdiff_t limit) {
    return static_cast<std::ptrdiff_t>(uniform() * static_cast<double>(limit));
  }
  double normal() {
    if (normals_left_ == 0) {
      normals_left_ = normals_.size();
      fill(Distribution::gaussian, normals_.data(), static_cast<std::ptrdiff_t>(normals_left_));
    }
    return normals_[--normals_left_];
  }
  /// A standard normal variable, given that it lies between these, which may be infinite.
  double normal_between(double low, double high);
  /// A chi variable with a whole number of degrees of freedom; 0 when there are none.
  double chi(double dof);

  /// Bulk draws, in single precision.
  void fill(Distribution distribution, float* out, std::ptrdiff_t count);
  /// Replaces each value by `gap` with probability `rate`. Equal streams give nested masks.
  void hide(float* values, std::ptrdiff_t count, double rate, float gap);

 private:
  std::array<std::uint64_t, 16> state_{};
  std::array<std::uint64_t, 4> words_{};
  std::array<float, 128> normals_{};
  std::size_t words_left_ = 0, normals_left_ = 0;
};

/// A stream, as Boost's distributions take it.
struct BoostGenerator {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return stream.bits(); }

  Stream& stream;
};

}  // namespace hetpca

#endif
