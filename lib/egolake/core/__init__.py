"""Code that all packages share."""
