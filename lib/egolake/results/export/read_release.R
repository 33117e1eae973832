# Reads this release into R, with the types that codebook.csv gives. It needs no packages.
#
#   source("RELEASE/read_release.R")
#   release <- read_release("RELEASE")
#   subset(release$participant_days, is_valid)
#
# Times that end in _at are in UTC. Those that end in _local show the wearer's clock; R has no
# time without a zone, so they are marked as UTC too. Each column's meaning is its "label".

read_release <- function(folder = ".", tables = NULL) {
  read <- function(name, classes) {
    utils::read.csv(
      file.path(folder, paste0(name, ".csv")),
      colClasses = classes, na.strings = "", check.names = FALSE, encoding = "UTF-8"
    )
  }
  codebook <- read("codebook", "character")
  classes <- c(
    text = "character", integer = "numeric", number = "numeric", boolean = "logical",
    date = "character", time = "character"
  )
  read_table <- function(name) {
    columns <- codebook[codebook$table == name, ]
    if (nrow(columns) == 0) stop("The release has no table ", name)
    rows <- read(name, unname(classes[columns$type]))
    for (i in seq_len(nrow(columns))) {
      if (columns$type[i] == "date") rows[[i]] <- as.Date(rows[[i]], format = "%Y-%m-%d")
      if (columns$type[i] == "time") {
        rows[[i]] <- as.POSIXct(rows[[i]], tz = "UTC", format = "%Y-%m-%d %H:%M:%OS")
      }
      attr(rows[[i]], "label") <- columns$meaning[i]
    }
    rows
  }
  if (is.null(tables)) tables <- unique(codebook$table)
  sapply(tables, read_table, simplify = FALSE)
}
