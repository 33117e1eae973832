"""Coders' labels: their files, and the photos that they speak of."""
