"""Each module rebuilds one starter model."""
