#ifndef HETPCA_CORE_DATA_DATASET_H
#define HETPCA_CORE_DATA_DATASET_H

#include "core/data/dependence.h"
#include "core/data/source.h"

namespace hetpca {

/// The user's data, with all that has one entry per row or column. What was not given is empty.
struct Dataset {
  std::shared_ptr<const Source> source;
  /// Standardised.
  Matrix covariates = {};
  /// For the rows and for the columns: labels from 0 of those that may share a level of noise.
  std::array<std::vector<int>, 2> group = {};
  Dependence dependence = {};
  /// Each row's stratum of a survey, from 0.
  std::vector<int> stratum = {};
  /// Standard errors and detection limits, in the data's units. NaN is none. One row stands for
  /// all.
  Table error = {}, limit = {};
  /// What a family adds to every prediction in a row, such as the logarithm of its depth.
  std::vector<double> offset = {};
  /// How many members of the population each row stands for.
  std::vector<double> weight = {};

  /// The weights over their mean, or ones, padded to a multiple of 8.
  Array relative_weights() const {
    const Index n = source->size(kRows);
    Array out = Array::Ones(round_up(n, 8));
    if (weight.empty()) return out;
    const Eigen::Map<const Array> given(weight.data(), n);
    out.head(n) = given / given.mean();
    return out;
  }

  /// A view of some rows, in increasing order.
  Dataset subset(const Rows& rows) const {
    return {source->subset(rows),
            Matrix::NullaryExpr(static_cast<Index>(rows.size()), covariates.cols(),
                                [&](Index i, Index c) { return covariates(rows[i], c); }),
            {pick(group[kRows], rows), group[kColumns]},
            dependence.among(kRows, rows),
            pick(stratum, rows),
            error.subset(rows),
            limit.subset(rows),
            pick(offset, rows),
            pick(weight, rows)};
  }
};

}  // namespace hetpca

#endif
