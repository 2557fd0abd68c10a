"""Files, processes and messages. It knows nothing of Wine or CUDA."""
