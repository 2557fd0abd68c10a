"""Runs a CUDA program in a prefix, and explains what happened."""
