"""Checking the lake: lost or changed rows, and photos that belong to another participant."""
