# The sums of squares behind `sdev`: those `along` the axes, the data's own next ones, and an even
# share of what is left for the other places. They add up to the whole, and rise only if the noise
# outweighs the last component.

whole_scree <- function(along, beyond, remainder, places) {
  others <- places - length(along)
  if (others == 0) {
    return(along)
  }
  last <- min(along, Inf)
  if (remainder > others * last * (1 + 1e-9)) {
    return(c(along, rep(remainder / others, others)))
  }
  tail <- c(pmin(beyond, last), numeric(others))[seq_len(others)]
  if (sum(tail) >= remainder) {
    return(c(along, tail * if (remainder > 0) remainder / sum(tail) else 0))
  }
  # What is left fills the lowest places up to one level.
  level <- min((remainder - cumsum(c(0, tail[-others]))) / (others:1))
  c(along, pmax(tail, level))
}
