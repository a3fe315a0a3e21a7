#ifndef HETPCA_CORE_SERIES_PERSISTENCE_H
#define HETPCA_CORE_SERIES_PERSISTENCE_H

#include "core/series/order.h"

namespace hetpca {

/// How far a table's rows are from independent, in some order.
struct Persistence {
  /// Whether neighbours are more alike than a sorted table explains, and whether they still are
  /// without the leading components.
  bool is_series = false, has_slow_noise = false;
  /// The rows in which the columns' mean autocorrelation falls by a factor of e.
  double memory = 0;
  /// How many independent rows would give the columns' correlations as closely (Bartlett, 1935).
  double effective_rows = 0;
  /// Whether the series is too short to show a level that it returns to.
  bool wanders = false;
};

/// It reads the columns' ranks alone. An order that `is_known` to be time needs less evidence.
Persistence measure_persistence(const Matrix& x, const Order& order, bool is_known);

}  // namespace hetpca

#endif
