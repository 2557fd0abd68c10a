# Checks the two tarballs as their users meet them.

.PHONY: check-release

check-release: release
	NVCUDA_RELEASE=$(abspath $(RELEASE_TARBALL)) NVCUDA_DIST=$(abspath $(DIST_TARBALL)) NVCUDA_SYSROOT=$(SYSROOT) \
	    NVCUDA_CONFIGURATION="$(TOOL_CONFIGURATION)" WINE=$(WINE) $(PYTHON) -m pytest $(srcdir)/tests/release/test_tarballs.py
