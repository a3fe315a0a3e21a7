#ifndef HETPCA_CORE_NUMERIC_ROOTS_H
#define HETPCA_CORE_NUMERIC_ROOTS_H

#include <functional>

namespace hetpca {

/// The root of an increasing function, to full precision; the nearer end if it has none inside.
double increasing_root(const std::function<double(double)>& f, double low, double high);

}  // namespace hetpca

#endif
