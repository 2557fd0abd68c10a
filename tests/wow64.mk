# The conformance test of the 32-bit DLL, and the DLLs that it loads.

ifneq ($(PE32_CC),)
WOW64_TESTS = $(srcdir)/dlls/nvcuda32/tests
LINK_PE32 = mkdir -p $(@D) && $(PE32_CC) -static-libgcc -Wl,--no-insert-timestamp $^ -o $@
COMPILE_TEST_PE32 = $(COMPILE_PE32) -I$(srcdir)/tests/harness -I$(srcdir)/dlls/nvcuda/tests \
    -Wa,-I$(WOW64_TESTS) -c $< -o $@

obj/windows32/%.o: $(srcdir)/%.c $(wildcard $(WOW64_TESTS)/*.ptx)
	@mkdir -p $(@D)
	$(COMPILE_TEST_PE32)

testbin/wow64/nvcuda_test.exe: $(patsubst $(srcdir)/%.c,obj/windows32/%.o,$(sort $(wildcard $(WOW64_TESTS)/*.c)) \
    $(srcdir)/dlls/nvcuda/tests/common.c \
    $(patsubst %,$(srcdir)/tests/harness/%.c,winetest system_windows handshake_reference)) obj/pe32/libnvcuda.a
	$(LINK_PE32) -lbcrypt

testbin/wow64/%.dll: obj/windows32/dlls/nvcuda32/tests/dlls/%.o obj/pe32/libnvcuda.a
	$(LINK_PE32) -shared

testbin/wow64/lifecycle.exe: $(addprefix obj/windows32/tests/,integration/lifecycle/lifecycle.o harness/system_windows.o)
	$(LINK_PE32)

testbin/wow64/at_detach.dll: obj/windows32/tests/harness/at_detach.o
	$(LINK_PE32) -shared

test-programs: wow64-programs
wow64-programs: $(addprefix testbin/wow64/,nvcuda_test.exe lifecycle.exe at_detach.dll) \
    $(patsubst $(WOW64_TESTS)/dlls/%.c,testbin/wow64/%.dll,$(wildcard $(WOW64_TESTS)/dlls/*.c))
endif

.PHONY: wow64-programs check-wow64
check-wow64: all wow64-programs testbin/driver/libcuda.so.1 obj/apps/cudart-11.8.fetched ## Test the 32-bit DLL; WINE must have WoW64
	$(RUN_TESTS) $(call chosen,wow64)
