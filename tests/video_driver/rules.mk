# The test driver's video libraries.

ifneq ($(filter nvcuvid,$(DLLS)),)
TEST_PROGRAMS += testbin/driver/libnvcuvid.so.1 testbin/driver/libnvidia-encode.so.1

testbin/driver/libnvcuvid.so.1: $(addprefix obj/linux/,tests/video_driver/decoder.o tests/video_driver/parser.o \
    tests/video_driver/jpeg.o generated/nvcuvid/driver_defaults.o) testbin/driver/libcuda.so.1
	$(LINK_LINUX_TEST) -shared -Wl,-soname,$(@F),-Bsymbolic

testbin/driver/libnvidia-encode.so.1: obj/linux/tests/video_driver/encoder.o testbin/driver/libcuda.so.1
	$(LINK_LINUX_TEST) -shared -Wl,-soname,$(@F),-Bsymbolic
endif
