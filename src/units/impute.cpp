#include "core/impute/augmentation.cpp"
#include "core/impute/draws.cpp"
#include "core/impute/fill.cpp"
#include "core/impute/neighbours.cpp"
