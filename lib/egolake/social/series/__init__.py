"""Events, tracks and their windows."""
