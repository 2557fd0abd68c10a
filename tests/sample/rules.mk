# The bridge with no CUDA at all, under three invented libraries that use what NVIDIA's do not.

SAMPLE_DIR = $(srcdir)/tests/sample
SAMPLES = plain numbered tabled
TEST_PROGRAMS += $(addprefix testbin/sample/,nvbridge.dll nvbridge.so $(SAMPLES:=.dll) libplain.so.1 sample.exe)

SAMPLE_HEADERS = $(wildcard $(SAMPLE_DIR)/*.h $(SAMPLE_DIR)/*/*.h)
$(eval $(call bridge_for,sample,$(SAMPLES:%=$(SAMPLE_DIR)/%),$(SAMPLE_HEADERS),testbin/sample/nvbridge.so))
$(foreach name,$(SAMPLES),$(eval $(call echo_test,$(SAMPLE_DIR)/$(name),obj/sample/$(name))))

testbin/sample/nvbridge.dll: obj/pe/sample/identity.o $(BRIDGE_INPUTS)
	$(call link_dll,0x6f4df0000000)

testbin/sample/numbered.dll: obj/pe/tests/sample/numbered/entry.o
$(SAMPLES:%=testbin/sample/%.dll): testbin/sample/%.dll: \
    $(call generated_objects,sample/%) obj/sample/%/exports.def $(BRIDGE_LIBRARIES)
	$(call link_dll,0x6f4e10000000)

testbin/sample/libplain.so.1: obj/linux/tests/sample/plain/library.o
	$(LINK_LINUX_TEST) -shared

testbin/sample/sample.exe: $(addprefix obj/windows/tests/,sample/sample.o harness/winetest.o harness/system.o)
	$(LINK_WINDOWS_TEST)
