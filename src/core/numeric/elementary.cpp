#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

template <class Function>
Array by_packs(const Array& x, const Function& function) {
  Array out(round_up(x.size(), kPackSize));
  out.head(x.size()) = x;
  out.tail(out.size() - x.size()).setOnes();
  vectorised([&] {
    for (Index i = 0; i < out.size(); i += kPackSize) function(&out[i]);
  });
  out.conservativeResize(x.size());
  return out;
}

}  // namespace

Array logs(const Array& x) {
  return by_packs(x, [](double* at) { store(log_of(load(at)), at); });
}

Array exps(const Array& x) {
  return by_packs(x, [](double* at) { store(exp_of(load(at)), at); });
}

}  // namespace hetpca
