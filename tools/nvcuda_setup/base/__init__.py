"""Files, processes and messages. This package knows nothing of Wine or CUDA."""
