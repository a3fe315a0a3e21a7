#ifndef HETPCA_R_CONVERT_H
#define HETPCA_R_CONVERT_H

#include <Rcpp/Lightest>
#include <cstdint>
#include <string>

#include "core/autocorrelation.h"
#include "core/data/lines.h"
#include "core/parallel/team.h"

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

inline Autocorrelation to_autocorrelation(const Rcpp::List& scenarios, Index row) {
  const Array both = row_of(scenarios, "autocorrelation", row);
  return {both[0], both[1]};
}

/// A double matrix, through a read-only pointer: a writable one would copy an ALTREP wrapper.
inline DataView view_in_place(SEXP x) { return {REAL_RO(x), Rf_nrows(x), Rf_ncols(x)}; }

// R's allocator fails by a jump that would pass over destructors, so it is made an exception.
inline Rcpp::NumericMatrix to_r_matrix(const Eigen::Ref<const Matrix>& x) {
  Rcpp::NumericMatrix out = Rcpp::unwindProtect([&] {
    return Rf_allocMatrix(REALSXP, static_cast<int>(x.rows()), static_cast<int>(x.cols()));
  });
  Eigen::Map<Matrix>(out.begin(), x.rows(), x.cols()) = x;
  return out;
}

inline Rcpp::NumericVector to_r_vector(const Array& x) {
  Rcpp::NumericVector out = Rcpp::unwindProtect([&] { return Rf_allocVector(REALSXP, x.size()); });
  std::copy_n(x.data(), x.size(), out.begin());
  return out;
}

/// Places as R counts them.
inline Rcpp::NumericVector from_one(const std::vector<Index>& places) {
  const auto count = static_cast<Index>(places.size());
  return to_r_vector(
      Array::NullaryExpr(count, [&](Index at) { return static_cast<double>(places[at] + 1); }));
}

/// The enumerator whose place is that of `name` among `names`.
template <class Enum>
Enum to_enum(const std::string& name, std::initializer_list<const char*> names) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

inline std::uint64_t to_key(double key) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(key));
}

/// The repeats, or the blocks, that a call is to take.
inline Range to_range(const Rcpp::List& run) {
  return {Rcpp::as<int>(run["first"]), Rcpp::as<int>(run["count"])};
}

/// Runs `work` on a team made from a list of `threads` and a `progress` function, and joins the
/// threads before its result meets R. An interrupt, or an error in that function, unwinds the core
/// as an exception and then resumes in R.
template <class Work>
auto with_team(const Rcpp::List& run, const Work& work) {
  Monitor monitor([progress = Rcpp::Function(run["progress"])](double done) {
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
    progress(done);
  });
  Team team(Rcpp::as<int>(run["threads"]), monitor);
  return work(team);
}

}  // namespace hetpca

#endif
