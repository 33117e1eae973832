"""The nightly job: it finds the stale units of each step and runs them again."""
