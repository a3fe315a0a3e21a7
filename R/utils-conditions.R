# Messages are built with sprintf() and never interpolated, so a user's names stay as typed.

fail <- function(problem, ...) {
  rlang::abort(with_hints(problem, ...), class = "hetpca_error", call = entry_frame())
}

caution <- function(problem, ...) {
  rlang::warn(with_hints(problem, ...), class = "hetpca_warning")
}

tell <- function(news, ..., class = NULL) {
  rlang::inform(with_hints(news, ...), class = c(class, "hetpca_message"))
}

with_hints <- function(headline, ...) {
  hints <- as.character(c(...))
  c(headline, rlang::set_names(hints, rep("i", length(hints))))
}

# The frame through which the user entered the package, which an error is reported in.
entry_frame <- function() {
  parents <- sys.parents()
  entry <- frame <- sys.nframe()
  while (frame > 0) {
    if (identical(environment(sys.function(frame)), environment(entry_frame))) entry <- frame
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  sys.frame(entry)
}

# Bytes that are not valid text, as from a file read in the wrong encoding, become <e9>.
as_text <- function(x) {
  iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "byte")
}

backticked <- function(x) paste0("`", as_text(x), "`")

quoted <- function(x) paste0("\"", as_text(x), "\"")

enumerate <- function(items, last = "and", most = 6) {
  if (length(items) > most) {
    items <- c(items[seq_len(most - 1)], paste(format_number(length(items) - most + 1), "more"))
  }
  if (length(items) < 2) {
    return(items)
  }
  paste(paste(utils::head(items, -1), collapse = ", "), last, utils::tail(items, 1))
}

# "Row 3" or "Columns `a` and `b`". Lines with no name go by their position.
name_lines <- function(noun, positions, names = NULL) {
  shown <- as.character(positions)
  named <- which(!is.na(names[positions]) & nzchar(names[positions]))
  shown[named] <- backticked(names[positions][named])
  paste(by_count(positions, noun, paste0(noun, "s")), enumerate(shown))
}

# "`a` and `b`", or "Columns 1 and 2".
name_columns <- function(positions, names) {
  has_names <- are_names(names[positions])
  if (has_names) enumerate(backticked(names[positions])) else name_lines("Column", positions, names)
}

by_count <- function(items, one, many) if (length(items) == 1) one else many

counted <- function(count, noun) {
  paste(format_number(count), if (count == 1) noun else paste0(noun, "s"))
}

# Whole numbers in full, and others to `digits` significant figures. Numbers follow the option
# OutDec, as R's own tables do. A reader of decimal commas would misread a comma between thousands.
format_number <- function(x, digits = 3) {
  x <- ifelse(x == round(x), x, signif(x, digits))
  whole <- is.finite(x) & x == round(x) & abs(x) < 1e12
  thousands <- if (getOption("OutDec") == ",") "" else ","
  ifelse(whole, formatC(x, format = "f", digits = 0, big.mark = thousands), with_decimal_mark(x))
}

format_recovery <- function(x) with_decimal_mark(sprintf("%.2f", x))

format_percent <- function(x) paste0(with_decimal_mark(signif(100 * x, 3)), "%")

with_decimal_mark <- function(x) sub(".", getOption("OutDec"), paste(x), fixed = TRUE)

say <- function(...) writeLines(strwrap(paste0(...), width = min(getOption("width"), 100)))
