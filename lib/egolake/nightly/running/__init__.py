"""Running the stale units of each step, and committing their rows."""
