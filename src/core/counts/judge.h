#ifndef HETPCA_CORE_COUNTS_JUDGE_H
#define HETPCA_CORE_COUNTS_JUDGE_H

#include "core/counts/table.h"
#include "core/judge/rank.h"

// What core/judge does for other tables.
namespace hetpca {

RankResult choose_rank(const CountTable& table, const RankRequest& request);

/// How many of the first `rank` eigenvalues of the residuals about the margins exceed those of
/// copies with flipped signs.
Index count_major(const CountTable& table, Index rank, std::uint64_t key);

}  // namespace hetpca

#endif
