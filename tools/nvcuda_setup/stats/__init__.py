"""The call summaries that programs keep under NVCUDA_STATS."""
