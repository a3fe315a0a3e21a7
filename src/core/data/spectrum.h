#ifndef HETPCA_CORE_DATA_SPECTRUM_H
#define HETPCA_CORE_DATA_SPECTRUM_H

#include "core/data/cells.h"
#include "core/numeric/lanczos.h"

namespace hetpca {

/// One weight per row, and one per column.
using LineWeights = std::array<Array, 2>;

/// Y' diag(weight) Y, for Y the zero-filled cells with their longer side as rows.
Matrix gram_matrix(const Cells& cells, const Array& weight);

/// The same for a wide table held as a matrix, as the sums over so many equal parts of its columns.
std::vector<Matrix> partial_grams(const Cells& cells, const Array& weight, Index parts);

struct SpectrumRequest {
  Index count;
  /// The block size of Lanczos.
  Index block;
  LanczosLimits limits;
  /// Taken off the diagonal of the weighted Gram matrix, unless empty.
  Array diagonal = {};
};

/// The leading squared singular values of the zero-filled cells, each multiplied by the roots of
/// its two lines' weights. The vectors are those of the shorter side.
Eigenpairs leading_spectrum(Cells& cells, const LineWeights& weight,
                            const SpectrumRequest& request);

/// The same matrix's right singular vectors, times their singular values.
Matrix scaled_axes(Cells& cells, const LineWeights& weight, const Eigenpairs& spectrum);

/// Each line's sum of the cells' squares, times both their weights.
Array weighted_squares(Cells& cells, const LineWeights& weight, Side side);

/// The sum of the weighted squares of the cells.
double energy(Cells& cells, const LineWeights& weight);

}  // namespace hetpca

#endif
