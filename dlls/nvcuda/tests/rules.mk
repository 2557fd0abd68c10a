# The conformance tests, as a Windows program and as its Linux twin.

CONFORMANCE_DIR = $(srcdir)/dlls/nvcuda/tests
TEST_PROGRAMS += testbin/nvcuda_test.exe testbin/nvcuda_test

# As in EMBED() of images.c.
CUBINS = $(foreach sm,75 80 90 100 120,obj/images/sm_$(sm).cubin)
IMAGES = $(CUBINS) $(CUBINS:.cubin=.caller) \
    $(addprefix obj/images/,kernels.fatbin ptx.fatbin kernels.ptx caller.ptx callee.ptx)

obj/images/%.ptx: $(CONFORMANCE_DIR)/%.ptx
	@mkdir -p $(@D)
	cp $< $@

obj/images/%.cubin: obj/images/kernels.ptx
	$(CUDA_TOOLS)ptxas -arch=$* $< -o $@

obj/images/%.caller: obj/images/caller.ptx
	$(CUDA_TOOLS)ptxas --compile-only -arch=$* $< -o $@

obj/images/ptx.fatbin: obj/images/kernels.ptx
	$(CUDA_TOOLS)fatbinary --create=$@ --image3=kind=ptx,sm=75,file=$<

obj/images/kernels.fatbin: obj/images/kernels.ptx obj/images/sm_80.cubin obj/images/sm_90.cubin
	$(CUDA_TOOLS)fatbinary --create=$@ --image3=kind=ptx,sm=75,file=$< \
	    $(foreach sm,80 90,--image3=kind=elf,sm=$(sm),file=obj/images/sm_$(sm).cubin)

$(foreach flavour,linux windows winetest,obj/$(flavour)/dlls/nvcuda/tests/images.o): $(IMAGES)

# What other test programs borrow, each with a subtest list of its own.
TEST_SUPPORT = $(addprefix dlls/nvcuda/tests/,common.o images.o) \
    $(addprefix tests/harness/,winetest.o observe.o system.o)
CONFORMANCE_OBJECTS = $(sort $(TEST_SUPPORT) $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(CONFORMANCE_DIR)/*.c))) \
    tests/harness/handshake_reference.o generated/nvcuda/export_list.o

testbin/nvcuda_test: $(addprefix obj/linux/,$(CONFORMANCE_OBJECTS)) testbin/driver/libcuda.so.1
	$(LINK_LINUX_TEST) $(NETTLE)

ifeq ($(WINE_SOURCE),)
CONFORMANCE_PE_OBJECTS = $(addprefix obj/windows/,$(CONFORMANCE_OBJECTS))
else
# Wine's wine/test.h brings its own main(). It is found after mingw-w64's headers and before our stand-in.
# It declares Microsoft's printf formats, though it prints with mingw-w64's.
CONFORMANCE_PE_OBJECTS = $(addprefix obj/winetest/,$(filter-out %/winetest.o,$(CONFORMANCE_OBJECTS)))
$(eval $(call test_objects,winetest,COMPILE_PE,windows))
obj/winetest/%.o: TEST_INCLUDE := -idirafter $(WINE_SOURCE)/include -DDECLSPEC_EXPORT= -Wno-format \
    $(patsubst -I%/harness,-idirafter %/harness,$(TEST_INCLUDE))

# Wine 8's header calls into Wine's ntdll.
CONFORMANCE_PE_LIBRARIES = obj/winetest/libwine-debug.a
obj/winetest/libwine-debug.a:
	@mkdir -p $(@D)
	printf 'LIBRARY ntdll.dll\nEXPORTS\n__wine_dbg_strdup\n' >$(@:.a=.def)
	$(DLLTOOL) --temp-prefix $(@:.a=) -d $(@:.a=.def) -l $@
endif

# Configuring again may change the framework.
$(CONFORMANCE_PE_OBJECTS): obj/test-framework
obj/test-framework: Makefile
	@mkdir -p $(@D)
	@echo '$(WINE_SOURCE)' | cmp -s - $@ || echo '$(WINE_SOURCE)' >$@

testbin/nvcuda_test.exe: $(CONFORMANCE_PE_OBJECTS) $(CONFORMANCE_PE_LIBRARIES) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST) -lbcrypt
