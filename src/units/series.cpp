#include "core/series/frequencies.cpp"
#include "core/series/order.cpp"
#include "core/series/persistence.cpp"
#include "core/series/smoother.cpp"
