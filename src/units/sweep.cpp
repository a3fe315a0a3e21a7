#include "core/counts/sweep.cpp"

#include "core/counts/singles.cpp"
#include "core/counts/strip.cpp"
#include "core/counts/strips.cpp"
