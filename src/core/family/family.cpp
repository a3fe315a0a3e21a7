#include "core/family/family.h"

#include "core/family/gaussian.h"

namespace hetpca {
namespace {

std::map<std::string, const Family*>& known_families() {
  static std::map<std::string, const Family*> families;
  return families;
}

}  // namespace

Family::Family(const char* name, Make maker, Walk needed, Rescaled rescaling)
    : make(maker), walk(needed), rescaled(rescaling) {
  known_families()[name] = this;
}

const Family& family_named(const std::string& name) { return *known_families().at(name); }

const Family& CellSetting::family_of(Index column) const {
  return family.empty() ? kGaussian : *family[column];
}

}  // namespace hetpca
