# Real, unmodified programs under Wine, beside their Linux twins. Both Pythons come through micromamba.

.PHONY: check-programs programs-inputs programs-kit

# Their names, with * as a wildcard.
PROGRAMS = *
PROGRAMS_INPUTS = $(shell $(RUN_TEST_MODULE) programs.inputs $(PROGRAMS:%='%'))

$(DEPS)/windows-python:
	micromamba create --quiet --yes --prefix $(abspath $@) --platform win-64 --channel conda-forge python=3.12

$(DEPS)/linux-python:
	micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge python=3.12

programs-inputs:
	$(if $(PROGRAMS_INPUTS),,$(error no program is named $(PROGRAMS)))
	$(MAKE) all $(addprefix $(DEPS)/,$(filter %-python,$(PROGRAMS_INPUTS)))
	$(PYTHON) $(srcdir)/tools/fetch-wheels $(srcdir)/tests/programs/wheels.lock $(DEPS) \
	    $(filter-out %-python,$(PROGRAMS_INPUTS))

check-programs: programs-inputs testbin/bench testbin/bench.exe
	$(RUN_TEST_MODULE) programs.run --deps $(DEPS) --wine "$(WINE)" $(PROGRAMS_OPTIONS) $(PROGRAMS:%='%')

# To unpack over the kit. It holds NVIDIA's files and others', so it is for one's own machines only.
programs-kit: programs-inputs kit
	tar -c --exclude=__pycache__ --transform='s,^,$(KIT)/deps/,S' -C $(DEPS) $(PROGRAMS_INPUTS) | xz -T0 -1 >$(KIT)-programs.tar.xz
