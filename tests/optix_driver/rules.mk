# The test driver's OptiX.

TEST_PROGRAMS += testbin/driver/libnvoptix.so.1

testbin/driver/libnvoptix.so.1: obj/linux/tests/optix_driver/library.o testbin/driver/libcuda.so.1
	$(LINK_LINUX_TEST) -shared -Wl,-soname,$(@F),-Bsymbolic
