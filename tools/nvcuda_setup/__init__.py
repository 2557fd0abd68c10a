"""The code behind nvcuda-setup."""
