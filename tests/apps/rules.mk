# NVIDIA's Windows runtimes and libraries, each beside its Linux twin. Pass APPS_OPTIONS to choose cases.
# The programs load the libraries by path, so building them takes only the runtime's headers.

APPS_DIR = $(srcdir)/tests/apps
APPS_INCLUDE = -I$(srcdir)/tests/harness -I$(APPS_DIR) \
	-isystem $(DEPS)/cudart-12.9/nvidia/cuda_runtime/include -isystem $(DEPS)/crt/nvidia/cu13/include
APPS_COMMON = $(HARNESS_SOURCES) $(wildcard $(APPS_DIR)/common/*.[ch]) $(srcdir)/tests/harness/system.h \
	$(call apps_wheels,cudart-12.9 crt)
APPS_TWIN_OPTIONS = --build . --deps $(DEPS) --wine $(WINE)

apps_wheels = $(1:%=obj/apps/%.fetched)

# Checked on every run, since the build folder may outlive $(DEPS). The stamp changes with the pinned hashes.
obj/apps/%.fetched: apps-always
	@mkdir -p $(@D)
	@$(PYTHON) $(srcdir)/tools/fetch-wheels $(APPS_DIR)/wheels.lock $(DEPS) $*
	@cmp -s $(DEPS)/$*/.fetched $@ || cp $(DEPS)/$*/.fetched $@

.PRECIOUS: obj/apps/%.fetched

# The rules for program $(1), whose sources are in tests/$(1). Its kernels ship as PTX alone, for sm_52 as M's do.
define apps_program
testbin/apps/$(1): $(wildcard $(srcdir)/tests/$(1)/*.[ch]) obj/linux/tests/harness/system.o $(APPS_COMMON)
	@mkdir -p $$(@D)
	$$(CC) $$(WARNINGS) $$(CFLAGS) $$(APPS_INCLUDE) -o $$@ $$(filter %.c %.o,$$^) -pthread -ldl -lm

testbin/apps/$(1).exe: $(wildcard $(srcdir)/tests/$(1)/*.[ch]) obj/windows/tests/harness/system.o $(APPS_COMMON)
	@mkdir -p $$(@D)
	$$(PE_CC) $$(WARNINGS) $$(PE_CFLAGS) -D__USE_MINGW_ANSI_STDIO=1 $$(APPS_INCLUDE) -o $$@ $$(filter %.c %.o,$$^)

testbin/apps/$(1).fatbin: $(srcdir)/tests/$(1)/kernels.cu $(wildcard $(srcdir)/tests/$(1)/*.h) \
		$(call apps_wheels,nvrtc fatbinary)
	@mkdir -p $$(@D)
	$$(RUN_TEST_MODULE) apps.compile_ptx --deps $$(DEPS) --sm 52 $$< obj/apps/$(1).ptx
	$$(DEPS)/fatbinary/nvidia/cu13/bin/fatbinary --64 --compress=false --create=$$@ \
		--image3=kind=ptx,sm=52,file=obj/apps/$(1).ptx

apps-programs: testbin/apps/$(1) testbin/apps/$(1).exe
apps-kernels: testbin/apps/$(1).fatbin
endef

$(eval $(call apps_program,apps))

check-apps: all testbin/apps/apps testbin/apps/apps.exe testbin/apps/apps.fatbin \
		$(call apps_wheels,cudart-11.8 cudart-12.0 cudart-12.4 cudart-12.9 cudart-13.0 cudart-13.5 \
		cufft cublas cublas-12.4 curand cufft-13 cublas-13 curand-13 nvrtc nvjpeg nvjpeg-13)
	$(RUN_TEST_MODULE) apps.run $(APPS_TWIN_OPTIONS) --aids each $(APPS_OPTIONS)

# The integration tests use these too, once they are there.
apps-test-runtimes: $(call apps_wheels,cudart-11.8 cudart-12.9 cudart-13.0 cudart-13.5)

check-apps-test-driver: all testbin/driver/libcuda.so.1 testbin/apps/apps.exe apps-test-runtimes \
		$(if $(filter nvcuvid,$(DLLS)),testbin/driver/libnvcuvid.so.1) $(call apps_wheels,nvjpeg nvjpeg-13)
	$(RUN_TEST_MODULE) apps.run $(APPS_TWIN_OPTIONS) --test-driver --aids each $(APPS_OPTIONS)

.PHONY: apps-always apps-test-runtimes apps-programs apps-kernels check-apps check-apps-test-driver
