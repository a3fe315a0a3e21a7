# Fails if a folder of the core includes one that includes it, by any chain of others.

files <- list.files("src/core", "\\.(h|cpp)$", recursive = TRUE, full.names = TRUE)
includes <- lapply(split(files, basename(dirname(files))), function(own) {
  lines <- grep("^#include \"core/\\w+/", unlist(lapply(own, readLines)), value = TRUE)
  unique(sub(".*\"core/(\\w+)/.*", "\\1", lines))
})

# Folders that include no other are taken away, until only circles and what rests on them are left.
repeat {
  is_base <- mapply(function(own, used) !any(setdiff(used, own) %in% names(includes)),
                    names(includes), includes)
  if (!any(as.logical(is_base))) break
  includes <- includes[!is_base]
}
if (length(includes) > 0) stop("There is a circle among: ", toString(names(includes)))
