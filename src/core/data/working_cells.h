#ifndef HETPCA_CORE_DATA_WORKING_CELLS_H
#define HETPCA_CORE_DATA_WORKING_CELLS_H

#include "core/data/layout.h"

namespace hetpca {

/// A weight and a working value for every cell. A gap has weight 0, and each line's sum of weights
/// stands for its count of cells. Those of a matrix or a list are kept from the pass that first
/// made them, in single precision. Others are made as a block passes.
class WorkingCells : public Pattern {
 public:
  /// `seen` holds the data themselves.
  explicit WorkingCells(const Layout& seen);
  /// For cells that are never kept.
  WorkingCells(const Pattern& seen, Recipe recipe);

  bool is_kept() const { return values_->size() > 0; }
  /// Runs that start on different cells may be written at the same time.
  void write(const Run& run, const double* weights, const double* values);
  /// Takes new weights and values only `share` of the way from those that are kept.
  void blend(const Run& run, double share, double* weights, double* values) const;
  void set_recipe(Recipe recipe) { recipe_ = is_kept() ? nullptr : std::move(recipe); }
  const Recipe& recipe() const { return recipe_; }

  /// Where a run of a matrix starts in the weights and the values. Runs lie in the order that they
  /// are walked, and listed cells in their own places.
  Index place(Index row, Index column) const {
    return (row / kRun * size(kColumns) + column) * weights_.rows();
  }
  const float* weights() const { return weights_.data(); }
  const std::shared_ptr<Eigen::MatrixXf>& values() const { return values_; }

 private:
  Eigen::MatrixXf weights_;
  std::shared_ptr<Eigen::MatrixXf> values_ = std::make_shared<Eigen::MatrixXf>();
  Recipe recipe_;
};

/// Between doubles and floats, for a multiple of 4 of them.
void widen(const float* from, Index count, double* to);
void narrow(const double* from, Index count, float* to);

}  // namespace hetpca

#endif
