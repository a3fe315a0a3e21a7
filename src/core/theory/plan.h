#ifndef HETPCA_CORE_THEORY_PLAN_H
#define HETPCA_CORE_THEORY_PLAN_H

#include "core/theory/groups.h"

namespace hetpca {

enum class Unknown { ratio, theta, missing };

/// The least ratio or theta, or the greatest missing rate common to all groups, at which the
/// predicted recovery reaches `target`; NaN if none does. The unknown's own argument is not read.
double solve_for(Unknown unknown, double target, double ratio, double theta, Groups groups);

/// The amplitude that a likelihood fit would inflate to `fitted`, or 0 if none would.
double deflated_theta(double fitted, double ratio, const Groups& groups);

/// One entry per source of samples.
struct Sources {
  Array cost, available, sigma, missing;
};

/// Recovery under optimal weights from `rows` samples of each source.
double purchase_recovery(const Sources& sources, const Array& rows, double d, double theta);

/// The whole numbers of samples to buy for the highest recovery under optimal weights.
Array best_purchase(const Sources& sources, double budget, double d, double theta);

/// Purchases that may be best at finite size, one a column and perhaps repeated. Each buys in order
/// of one kind of worth: against the noise, against mixing with a neighbour, or by number alone.
Matrix candidate_purchases(const Sources& sources, double budget, const Array& theta);

}  // namespace hetpca

#endif
