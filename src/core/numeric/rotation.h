#ifndef HETPCA_CORE_NUMERIC_ROTATION_H
#define HETPCA_CORE_NUMERIC_ROTATION_H

#include <vector>

#include "core/numeric/dense.h"

namespace hetpca {

/// The factors of several `tables` come out of their fit turned already.
enum class Rotation { none, varimax, promax, oblimin, tables };

/// The orthogonal Q that brings `from` Q nearest to `to` (Procrustes).
Matrix turn_towards(const MatrixRef& from, const MatrixRef& to);

/// The matrix that turns `loadings` to simple structure: Kaiser's varimax (1958) on rows of unit
/// length, and then for promax the oblique fit to its fourth powers (Hendrickson and White, 1964).
/// Oblimin starts from there, and takes the rows at their own lengths.
Matrix simple_structure(const Matrix& loadings, Rotation method);

/// For each column of `reference`, the column of `axes` to pair it with, the closest pairs first.
std::vector<Index> match_axes(const Matrix& reference, const Matrix& axes);

}  // namespace hetpca

#endif
