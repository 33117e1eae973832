"""The three views of the search page: hits, the photos behind a number, and teaching."""
