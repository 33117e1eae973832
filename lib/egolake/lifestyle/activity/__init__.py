"""Each photo's activity."""
