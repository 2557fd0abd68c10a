.PHONY: bench bench-first-start
BENCH_PROGRAMS = $(addprefix testbin/,bench bench.exe startup startup.exe)
TEST_PROGRAMS += $(BENCH_PROGRAMS) testbin/first_start.exe testbin/stand_in.dll

obj/windows/tests/bench/bench.o: TEST_INCLUDE += -I$(BRIDGE_DIR) -I$(srcdir)/dlls -Iobj/generated/nvcuda
obj/windows/tests/bench/bench.o: | obj/generated/nvcuda/calls.h

testbin/bench: $(addprefix obj/linux/,tests/bench/bench.o tests/bench/runtime.o $(TEST_SUPPORT)) testbin/driver/libcuda.so.1
	$(LINK_LINUX_TEST)

testbin/bench.exe: $(addprefix obj/windows/,tests/bench/bench.o tests/bench/runtime.o $(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)

testbin/startup: obj/linux/tests/bench/startup.o obj/linux/tests/harness/system.o
	$(LINK_LINUX_TEST)

testbin/startup.exe: obj/windows/tests/bench/startup.o obj/windows/tests/harness/system.o
	$(LINK_WINDOWS_TEST)

bench: all $(BENCH_PROGRAMS) $(call apps_wheels,cudart-13.5)
	$(RUN_TEST_MODULE) bench.run --deps $(DEPS) --wine "$(WINE)" $(BENCH_OPTIONS)

testbin/first_start.exe: obj/windows/tests/bench/first_start.o obj/windows/tests/harness/system.o
	$(LINK_WINDOWS_TEST)

testbin/stand_in.dll:
	mkdir -p $(@D) && $(PE_CC) -shared -Wl,--no-insert-timestamp -x c /dev/null -o $@

bench-first-start: all testbin/first_start.exe testbin/stand_in.dll
	$(PYTHON) $(srcdir)/tools/fetch-wheels $(srcdir)/tests/programs/wheels.lock $(DEPS) \
	    xgboost-1-windows tensorflow-windows
	$(RUN_TEST_MODULE) bench.first_start --deps $(DEPS) --wine "$(WINE)"
