// The table of families: one line each.
#include "core/family/count.cpp"
#include "core/family/gaussian.cpp"
#include "core/family/nominal.cpp"
#include "core/family/ordinal.cpp"

// The Gaussian family's modifiers.
#include "core/family/known_errors.cpp"
#include "core/family/limits.cpp"
#include "core/family/low_gaps.cpp"
#include "core/family/spreads.cpp"
#include "core/family/wild_cells.cpp"

// What joins the families to the fit.
#include "core/family/family.cpp"
#include "core/family/likelihood.cpp"
#include "core/family/negative_binomial.cpp"
