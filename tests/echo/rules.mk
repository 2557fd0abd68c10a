# The echo test, and a DLL with one size cut to 32 bits to show that the test can fail.

TEST_PROGRAMS += testbin/echo/libcuda.so.1 testbin/echo/echo.exe testbin/echo/narrowed/nvcuda.dll
ECHO_FLAGS = -O0 -I$(srcdir)/tests/echo -I$(srcdir)/tests/harness

testbin/echo/libcuda.so.1: obj/generated/echo_driver.c $(srcdir)/tests/echo/echo.h
	@mkdir -p $(@D)
	$(COMPILE_UNIX) $(ECHO_FLAGS) -MF /dev/null -shared $< -o $@

testbin/echo/echo.exe: $(srcdir)/tests/echo/echo.c obj/generated/echo_calls.c \
    $(addprefix obj/windows/tests/harness/,winetest.o system.o)
	@mkdir -p $(@D)
	$(COMPILE_PE) $(ECHO_FLAGS) -MF /dev/null $^ -o $@

obj/echo/narrowed.c: obj/generated/pe_thunks.c
	@mkdir -p $(@D)
	sed '/= call_cuMemAlloc_v2}/s/bytesize/(unsigned int)bytesize/' $< >$@

testbin/echo/narrowed/nvcuda.dll: obj/echo/narrowed.c $(filter-out %/pe_thunks.o,$(DLL_INPUTS))
	@mkdir -p $(@D)
	$(COMPILE_PE) -O0 $(DLL_INCLUDE) -MF /dev/null -shared $^ -o $@
