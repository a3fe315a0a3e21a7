#include "core/counts/sweep.cpp"

#include "core/counts/batch.cpp"
#include "core/counts/nonzeros.cpp"
