#include "core/counts/batch.cpp"
#include "core/counts/nonzeros.cpp"
#include "core/counts/sweep.cpp"
