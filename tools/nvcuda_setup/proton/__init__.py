"""Keeps our DLLs in a prefix that Proton runs."""
