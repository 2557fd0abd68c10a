"""Prefixes, their registry, and the Wine that runs them."""
