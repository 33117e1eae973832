"""Planning a run: reading its inputs and finding the units that are stale."""
