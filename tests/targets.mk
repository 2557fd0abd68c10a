# The test commands. docs/testing.md says what each covers.

.PHONY: test-programs check check-unit check-conformance check-lifecycle check-python check-graphics \
    check-that-pins check-proton check-tools check-doctor check-setup check-integration check-gpu stress kit

PYTEST = NVCUDA_BUILD=$(CURDIR) WINE="$(WINE)" PE_CC="$(PE_CC)" $(PYTHON) -B -m pytest -q
# More Wines for the conformance, exit and graphics tests.
OTHER_WINES =
ON_TEST_DRIVER = --test-driver --wine "$(WINE)" $(OTHER_WINES:%=--wine %)
# The debugging aids that the conformance tests run again with; see harness/aids.py.
AIDS = all
KIT = wine-nvcuda-$(VERSION)-kit

test-programs: all $(TEST_PROGRAMS)

check: test-programs
	$(MAKE) --output-sync=recurse check-that-pins check-doctor check-setup check-unit check-lifecycle

# One after another, since all of a user's processes share the pinned-memory budget.
check-that-pins: test-programs
	$(MAKE) check-conformance
	$(MAKE) check-integration

check-conformance: test-programs
	$(RUN_TEST_MODULE) conformance.run $(ON_TEST_DRIVER) --aids $(AIDS)

check-lifecycle: test-programs
	$(RUN_TEST_MODULE) lifecycle.run $(ON_TEST_DRIVER)

stress: test-programs
	$(RUN_TEST_MODULE) lifecycle.run $(ON_TEST_DRIVER) --repeat 100

check-python: check-tools check-integration

check-tools: check-doctor check-setup

check-doctor: test-programs
	$(PYTEST) $(srcdir)/tests/doctor

check-setup: test-programs
	$(PYTEST) $(addprefix $(srcdir)/tests/,generator_tests harness_tests setup first_start)

check-proton: test-programs
	$(PYTEST) $(srcdir)/tests/proton

check-integration: test-programs
	$(PYTEST) $(srcdir)/tests/integration

check-graphics: test-programs
	$(RUN_TEST_MODULE) graphics.run $(ON_TEST_DRIVER) --deps $(DEPS) $(GRAPHICS_OPTIONS)

check-gpu: test-programs
	WINE="$(WINE)" PYTHON=$(PYTHON) $(srcdir)/tests/check-gpu .

kit: test-programs
	tar -c --exclude=__pycache__ --transform='s,^,$(KIT)/,S' stage testbin -C $(srcdir) tests | xz -T0 -1 >$(KIT).tar.xz
