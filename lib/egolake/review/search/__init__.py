"""The three views of the search page: matches, the photos behind a total, and teaching."""
