#ifndef HETPCA_R_CONVERT_H
#define HETPCA_R_CONVERT_H

#include <Rcpp/Lightest>
#include <cstdint>
#include <string>

#include "core/parallel/team.h"
#include "core/types.h"

// Conversions that the bindings share. R has checked every argument already.
namespace hetpca {

inline DataView view(const Rcpp::NumericMatrix& x) { return {x.begin(), x.nrow(), x.ncol()}; }

inline Array to_array(const Rcpp::NumericVector& x) {
  return Eigen::Map<const Array>(x.begin(), x.size());
}

/// Row `row` of the matrix called `name`.
inline Array row_of(const Rcpp::List& list, const char* name, Index row) {
  return view(list[name]).row(row);
}

inline Rcpp::NumericMatrix to_r_matrix(const Matrix& x) {
  return {static_cast<int>(x.rows()), static_cast<int>(x.cols()), x.data()};
}

inline Rcpp::NumericVector to_r_vector(const Array& x) { return {x.data(), x.data() + x.size()}; }

/// The enumerator whose place is that of `name` among `names`.
template <class Enum>
Enum to_enum(const std::string& name, std::initializer_list<const char*> names) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

inline std::uint64_t to_key(double key) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(key));
}

/// The threads of one call, from a list of `threads` and a `progress` function. An interrupt, or an
/// error in that function, unwinds the core as an exception and then resumes in R.
struct Call {
  explicit Call(const Rcpp::List& run)
      : monitor([progress = Rcpp::Function(run["progress"])](double done) {
          Rcpp::unwindProtect([] {
            R_CheckUserInterrupt();
            return R_NilValue;
          });
          progress(done);
        }),
        team(Rcpp::as<int>(run["threads"]), monitor) {}

  Monitor monitor;
  Team team;
};

}  // namespace hetpca

#endif
