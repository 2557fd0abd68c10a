# Real, unmodified programs under Wine, beside their Linux twins. Both Pythons come through micromamba.

.PHONY: check-programs programs-inputs

$(DEPS)/windows-python/python.exe:
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --platform win-64 --channel conda-forge python=3.12

$(DEPS)/linux-python/bin/python:
	micromamba create --quiet --yes --prefix $(abspath $(DEPS))/linux-python --channel conda-forge python=3.12

programs-inputs: $(DEPS)/windows-python/python.exe $(DEPS)/linux-python/bin/python
	$(PYTHON) $(srcdir)/tools/fetch-wheels $(srcdir)/tests/programs/wheels.lock $(DEPS)

check-programs: all programs-inputs
	$(RUN_TEST_MODULE) programs.run --deps $(DEPS) --wine "$(WINE)" $(PROGRAMS_OPTIONS)
