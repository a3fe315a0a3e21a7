#include <boost/math/tools/toms748_solve.hpp>
#include <cstdint>

#include "core/numeric/elementary.h"

namespace hetpca {

double increasing_root(const std::function<double(double)>& f, double low, double high) {
  if (!(low < high)) return high;
  const double at_low = f(low);
  if (at_low >= 0) return low;
  const double at_high = f(high);
  if (at_high <= 0) return high;
  std::uintmax_t evaluations = 3000;
  const auto bracket =
      boost::math::tools::toms748_solve(std::cref(f), low, high, at_low, at_high,
                                        boost::math::tools::eps_tolerance<double>(51), evaluations);
  return bracket.first + (bracket.second - bracket.first) / 2;
}

}  // namespace hetpca
