#ifndef HETPCA_CORE_JUDGE_SPLITS_H
#define HETPCA_CORE_JUDGE_SPLITS_H

#include "core/data/dataset.h"
#include "core/random/stream.h"

namespace hetpca {

/// Rows that can be dealt into parts. Rows that depend on each other stay together, and each part
/// gets its share of every stratum and group.
class Sample {
 public:
  explicit Sample(const Dataset& data);

  std::array<Sample, 2> halves(Stream& stream) const;
  /// In increasing order.
  Rows rows() const;

 private:
  Sample() = default;

  /// Each subject's rows, and the subjects group by group.
  std::shared_ptr<const std::vector<Rows>> units_;
  std::vector<std::vector<int>> strata_;
};

}  // namespace hetpca

#endif
