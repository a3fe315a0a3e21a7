#ifndef HETPCA_CORE_JUDGE_MAJOR_H
#define HETPCA_CORE_JUDGE_MAJOR_H

#include <cstdint>

#include "core/fit/problem.h"

namespace hetpca {

/// How many of the first `rank` eigenvalues exceed the mean of those of data whose columns are
/// shuffled (Horn, 1965).
Index count_major(Problem& problem, Index rank, std::uint64_t key);

}  // namespace hetpca

#endif
