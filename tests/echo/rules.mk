# The echo test of each library, and a DLL with one size cut to 32 bits to show that the test can fail.

ECHO_FLAGS = -O0 -I$(srcdir)/tests/echo -I$(srcdir)/tests/harness

# The arguments are the library's source folder and that of its generated files.
define echo_test
TEST_PROGRAMS += $(addprefix testbin/echo/$(notdir $1)/,echo.exe library)

testbin/echo/$(notdir $1)/library: $2/echo_driver.c $$(srcdir)/tests/echo/echo.h
	@mkdir -p $$(@D)
	$$(COMPILE_UNIX) $$(ECHO_FLAGS) -MF /dev/null -shared $$< -o $$@
	ln -sf library $$(@D)/$$$$(sed -n 's/^soname *= *//p' $1/api.policy)

testbin/echo/$(notdir $1)/echo.exe: $$(srcdir)/tests/echo/echo.c $2/echo_calls.c $(wildcard $1/tests/echo.c) \
    $(addprefix obj/windows/tests/harness/,winetest.o system.o)
	@mkdir -p $$(@D)
	$$(COMPILE_PE) $$(ECHO_FLAGS) -MF /dev/null $$^ -o $$@
endef
# OptiX has no prototypes; its conformance tests send patterns through its slots.
$(foreach name,$(filter-out nvoptix,$(DLLS)),$(eval $(call echo_test,$(srcdir)/dlls/$(name),obj/generated/$(name))))

TEST_PROGRAMS += testbin/echo/narrowed/nvcuda.dll

obj/echo/narrowed.c: obj/generated/nvcuda/pe_thunks.c
	@mkdir -p $(@D)
	sed '/= call_cuMemAlloc_v2,/s/= bytesize/= (unsigned int)bytesize/' $< >$@

testbin/echo/narrowed/nvcuda.dll: obj/echo/narrowed.c $(filter-out %/pe_thunks.o,$(DLL_INPUTS_nvcuda))
	@mkdir -p $(@D)
	$(COMPILE_PE) -O0 $(BRIDGE_FLAGS) -Iobj/generated/nvcuda -MF /dev/null -shared $^ -o $@
