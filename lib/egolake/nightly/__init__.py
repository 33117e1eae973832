"""The nightly job: what is stale, and redoing it."""
