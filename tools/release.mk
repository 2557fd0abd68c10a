# The source tarball, and the binary release that is built from it.

DIST_NAME = $(PACKAGE_TARNAME)-$(VERSION)
DIST_TARBALL = $(DIST_NAME).tar.xz
RELEASE_TARBALL = $(DIST_NAME)-x86_64.tar.xz

DIST_FILES = README.md CHANGELOG.md configure configure.ac Makefile.in dlls docs include tests tools \
    .ci .clang-format .clang-tidy .gitignore .importlinter .ruff.toml

# An unpacked source tarball has no history, but its files carry the commit's time.
SOURCE_DATE_EPOCH ?= $(shell cd $(srcdir) && { test -e .git && git log -1 --format=%ct || stat -c %Y configure.ac; })
PACK = tar --create --use-compress-program='xz -6 --threads=1' --format=gnu --sort=name --hard-dereference \
    --mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX,a-s \
    --exclude=__pycache__ --exclude='.*_cache'

SYSROOT = $(abspath $(DEPS))/sysroot
RELEASE_BUILD = obj/release/build
RELEASE_TREE = obj/release/$(DIST_NAME)
RELEASE_TESTS = $(filter %_test %_test.exe testbin/driver%,$(TEST_PROGRAMS))
RELEASE_TEST_SOURCES = tests/conformance/*.py tests/harness/*.py tests/conformance/recording

# Debian's gcc looks in its own library folders even with --sysroot, hence -B and -L. Nettle's headers
# come from the host. The linkers strip, since strip would put the time of day into a PE file.
RELEASE_CONFIGURATION = $(TOOL_CONFIGURATION) CC="$(CC)" PE_CC="$(PE_CC) -s" CFLAGS=-O2 PE_CFLAGS=-O2 \
    CPPFLAGS="--sysroot=$(SYSROOT) -idirafter /usr/include" \
    LDFLAGS="-s -Wl,--sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64"
TOOL_CONFIGURATION = --with-cuda-headers=$(CUDA_HEADERS) --with-cuda-tools=$(CUDA_TOOLS:/=) \
    --with-video-headers=$(VIDEO_HEADERS) --with-wine-headers=$(WINE_HEADERS) PYTHON=$(PYTHON) WINEGCC=$(WINEGCC) WINEBUILD=$(WINEBUILD)

.PHONY: dist release

dist: ## Make the source tarball
	@test ! $(srcdir)/configure.ac -nt $(srcdir)/configure || { echo "configure is old; run autoconf" >&2; exit 1; }
	$(PACK) --file=$(DIST_TARBALL) --transform='s|^|$(DIST_NAME)/|S' -C $(srcdir) $(DIST_FILES)

# Built in its own source tree, so that no path of this machine reaches a binary.
release: dist ## Make the binary tarball, from the source tarball
	$(srcdir)/tools/fetch-sysroot $(SYSROOT)
	rm -rf obj/release
	mkdir -p $(RELEASE_BUILD)
	tar -xf $(DIST_TARBALL) -C $(RELEASE_BUILD) --strip-components=1 --touch
	cd $(RELEASE_BUILD) && ./configure --quiet $(RELEASE_CONFIGURATION)
	$(MAKE) -C $(RELEASE_BUILD) all $(RELEASE_TESTS)
	cp -R $(RELEASE_BUILD)/stage $(RELEASE_TREE)
	cd $(RELEASE_BUILD) && cp -R --parents README.md CHANGELOG.md docs $(RELEASE_TESTS) $(RELEASE_TEST_SOURCES) ../$(DIST_NAME)
	cd $(RELEASE_BUILD) && cp docs/LICENSE tests/release/run-tests ../$(DIST_NAME)
	$(PACK) --file=$(RELEASE_TARBALL) -C obj/release $(DIST_NAME)
