#include <cmath>

#include "core/family/gaussian.h"

// A factor's level, as a column of 0 and 1. One of share p is divided by sqrt(p), as in multiple
// correspondence analysis, which gives the factor a variance of 1 in each of its directions.
namespace hetpca {
namespace {

// The spread is sqrt(p (1 - p)), with the divisor that scaled numbers have too.
const Family kNominal("nominal", plain_gaussian,
                      [](double share, double spread) { return spread / std::sqrt(1 - share); });

}  // namespace
}  // namespace hetpca
