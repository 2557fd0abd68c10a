"""What a program's files hold of CUDA, and whether that runs here."""
