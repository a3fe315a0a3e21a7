# Several tables on the same samples, as users hold them: a list, or one table and its `blocks`.

is_table_list <- function(x) {
  is.list(x) && is.null(dim(x)) && (!is.object(x) || inherits(x, "listof"))
}

as_table_list <- function(x, blocks, arg = "x") {
  if (!is.null(blocks)) {
    return(split_by_blocks(x, blocks))
  }
  names(x) <- ifelse(nzchar(rlang::names2(x)), rlang::names2(x), paste0("table", seq_along(x)))
  if (length(x) == 0) fail(sprintf("`%s` is a list with no table in it.", arg))
  if (anyDuplicated(names(x))) {
    fail(
      sprintf("`%s` has two tables called %s.", arg, backticked(names(x)[duplicated(names(x))][1]))
    )
  }
  Map(function(table, name) {
    table <- from_genotype_class(table)
    check_table(table, paste0(arg, "$", name))
    table
  }, x, names(x))
}

split_by_blocks <- function(x, blocks) {
  if (is_table_list(x)) fail("`blocks` is for one table. A list has its tables' names.")
  check_table(x, "x")
  x <- as_base_table(x, "x")
  if (!is.atomic(blocks) || length(blocks) != ncol(x) || !are_names(as.character(blocks))) {
    fail(sprintf("`blocks` must have a label for each of the %s.", counted(ncol(x), "column")))
  }
  lapply(split(seq_len(ncol(x)), in_order(as.character(blocks))), select_columns, x = x)
}

# An error or a warning names its table.
in_table <- function(name, code) {
  about <- function(condition) {
    paste0("In table ", backticked(name), ": ", conditionMessage(condition))
  }
  withCallingHandlers(
    code,
    hetpca_error = function(error) fail(about(error)),
    hetpca_warning = function(warning) {
      caution(about(warning))
      invokeRestart("muffleWarning")
    }
  )
}

sample_names <- function(table) {
  names <- if (is_container(table)) rownames(annotation_source(table)) else rownames(table)
  if (!is.data.frame(table) || .row_names_info(table) > 0) names
}

sample_count <- function(table) nrow(annotation_source(table))

# The samples' `names` and `count`, and for each table the `places` of its rows among them.
match_samples <- function(tables) {
  names <- lapply(tables, sample_names)
  are_named <- lengths(names) > 0
  counts <- vapply(tables, sample_count, 1)
  listed <- function(picked) enumerate(backticked(names(tables)[picked]))
  if (!any(are_named)) {
    if (!is_constant(counts)) {
      fail(
        sprintf(
          "The tables have %s rows, and no row names to match them by.",
          enumerate(format_number(counts))
        ),
        "Give each its samples' names as row names."
      )
    }
    return(list(count = counts[[1]], places = lapply(counts, seq_len)))
  }
  if (!all(are_named)) {
    fail(
      sprintf("The rows are named in %s, but not in %s.", listed(are_named), listed(!are_named)),
      "Name them in all the tables. Or, if they are in one order, in none."
    )
  }
  for (table in names(tables)) {
    own <- names[[table]]
    odd <- own[duplicated(own) | is.na(own) | !nzchar(own)]
    if (length(odd) > 0) {
      fail(
        sprintf(
          "Table %s has a row name that is repeated or empty: %s.", backticked(table),
          quoted(odd[1])
        )
      )
    }
  }
  all <- unique(unlist(names, use.names = FALSE))
  list(names = all, count = length(all), places = lapply(names, match, all))
}

# Every table must be linked to the first through samples that tables share.
check_tables_meet <- function(present) {
  meets <- crossprod(present) >= fewest_effective_rows
  linked <- seq_len(ncol(present)) == 1
  for (step in seq_len(ncol(present))) linked <- linked | colSums(meets[linked, , drop = FALSE]) > 0
  if (!all(linked)) {
    apart <- which(!linked)[1]
    example <- function(table) quoted(rownames(present)[present[, table]][1])
    fail(
      sprintf(
        "Table %s shares fewer than %d samples with %s.", backticked(colnames(present)[apart]),
        fewest_effective_rows, enumerate(backticked(colnames(present)[linked]), "or")
      ),
      if (!is.null(rownames(present))) {
        sprintf(
          "Its rows have names such as %s, and the others such as %s. Samples must be in rows.",
          example(apart), example(1)
        )
      }
    )
  }
}

# These of a table's samples, with gaps for one that is NA. A container cannot have such a sample,
# and becomes a matrix.
take_samples <- function(table, at, names = NULL, assay = NULL) {
  if (identical(as.integer(at), seq_len(sample_count(table)))) {
    return(table)
  }
  if (all(is_container(table), !anyNA(at), !methods::is(table, "otu_table"))) {
    return(table[, at])
  }
  table <- if (is_container(table)) cell_table(table, choose_assay(table, assay, "x")) else table
  if (anyNA(at) && !is.data.frame(table)) table <- as_base_table(table, "x")
  taken <- take_rows(table, at)
  if (!inherits(taken, "hetpca_genotypes") && anyNA(at)) rownames(taken) <- names
  taken
}

# The rows that have any value. Only a table in memory is read for that.
rows_with_values <- function(table) {
  if (is.matrix(table) && !is_container(table) || is.data.frame(table)) {
    unname(which(rowSums(!is.na(table)) > 0))
  } else {
    seq_len(sample_count(table))
  }
}

# The `columns` of each table's own sample table, for all the samples.
joined_sheet <- function(tables, samples, columns) {
  sheet <- list()
  for (name in names(tables)[lengths(columns) > 0]) {
    own <- as_frame(select_columns(annotation_source(tables[[name]]), columns[[name]]))
    at <- match(seq_len(samples$count), samples$places[[name]])
    for (column in names(own)) {
      known <- sheet[[column]] %||% own[[column]][at]
      if (is.factor(known)) levels(known) <- union(levels(known), levels(factor(own[[column]])))
      sheet[[column]] <- replace(known, is.na(known), own[[column]][at][is.na(known)])
    }
  }
  new_frame(sheet, samples$count, samples$names)
}
