"""Coders' labels: importing them, and keeping them on their photos."""
