# The test driver's NVML.

ifneq ($(filter nvml,$(DLLS)),)
TEST_PROGRAMS += testbin/driver/libnvidia-ml.so.1

testbin/driver/libnvidia-ml.so.1: obj/linux/tests/nvml_driver/library.o obj/linux/generated/nvml/driver_defaults.o
	$(LINK_LINUX_TEST) -shared -Wl,-soname,libnvidia-ml.so.1,-Bsymbolic
endif
