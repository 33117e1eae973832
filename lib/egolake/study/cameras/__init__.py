"""One reader per camera."""
