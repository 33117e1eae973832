"""Checking the lake: lost rows, and photos that belong to another participant."""
