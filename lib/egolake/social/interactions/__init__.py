"""Wear time, interactions and days."""
