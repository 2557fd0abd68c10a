# The test driver, and builds of it with only the symbols of CUDA 10.0 and 11.4.

DRIVER_OBJECTS = $(patsubst $(srcdir)/%.c,obj/linux/%.o,$(wildcard $(srcdir)/tests/driver/*.c)) \
    obj/linux/tests/harness/handshake_reference.o $(addprefix obj/linux/generated/nvcuda/,driver_defaults.o export_list.o)
TEST_PROGRAMS += $(foreach name,driver driver-10000 driver-11040,testbin/$(name)/libcuda.so.1)

$(foreach version,10000 11040,obj/generated/nvcuda/driver-$(version).map): obj/generated/stamp ;

testbin/%/libcuda.so.1: obj/generated/nvcuda/%.map $(DRIVER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared -pthread -Wl,-soname,libcuda.so.1,-Bsymbolic,--version-script=$< $(DRIVER_OBJECTS) $(LDFLAGS) $(NETTLE) -ldl -o $@

# Only its presence in a process matters.
TEST_PROGRAMS += testbin/driver/libnvidia-ptxjitcompiler.so.1
testbin/driver/libnvidia-ptxjitcompiler.so.1:
	@mkdir -p $(@D)
	$(CC) -shared -x c /dev/null $(LDFLAGS) -o $@
