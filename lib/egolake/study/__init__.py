"""Reads a study's inputs: its cameras' cards, its tables and its coders' labels."""
