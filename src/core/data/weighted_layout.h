#ifndef HETPCA_CORE_DATA_WEIGHTED_LAYOUT_H
#define HETPCA_CORE_DATA_WEIGHTED_LAYOUT_H

#include "core/data/layout.h"

namespace hetpca {

/// A weight and a working value for every cell. A gap has weight 0. They are made as a block
/// passes, unless they are kept from the pass that first made them, in single precision.
class WorkingCells : public Pattern {
 public:
  /// Makes one run's, on any thread.
  using Recipe = std::function<void(Index column, Range rows, double* weights, double* values)>;

  /// `seen` is the pattern of the data themselves.
  WorkingCells(const Pattern& seen, bool is_kept);

  bool is_kept() const { return values_->size() > 0; }
  /// Runs that start on different cells may be written at the same time.
  void write(const Run& run, const double* weights, const double* values);
  /// Takes new weights and values only `share` of the way from those that are kept.
  void blend(const Run& run, double share, double* weights, double* values) const;
  void set_recipe(Recipe recipe) { recipe_ = is_kept() ? nullptr : std::move(recipe); }
  const Recipe& recipe() const { return recipe_; }
  /// Each line's sum of weights, which stands for its count of cells.
  using Pattern::set_counts;

  /// Where a run starts in the weights and the values. Runs lie in the order that they are walked.
  Index place(Index row, Index column) const {
    return (row / kRun * size(kColumns) + column) * weights_.rows();
  }
  const float* weights() const { return weights_.data(); }
  const std::shared_ptr<Eigen::MatrixXf>& values() const { return values_; }
  Index blocks() const override { return 1; }

 private:
  Matrix overlaps(const std::vector<Index>& lines) const override;

  Eigen::MatrixXf weights_;
  std::shared_ptr<Eigen::MatrixXf> values_;
  Recipe recipe_;
};

/// Reads them as they are at the time of each pass.
std::shared_ptr<const Layout> weighted_layout(std::shared_ptr<const WorkingCells> cells);

}  // namespace hetpca

#endif
