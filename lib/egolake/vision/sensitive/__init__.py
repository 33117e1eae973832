"""Flags photos that may show a bathroom, undressing or a mirror, so that review can cover them."""
