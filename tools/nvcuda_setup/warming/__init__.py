"""Fills the driver's JIT cache on all cores."""
