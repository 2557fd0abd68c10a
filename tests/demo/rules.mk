.PHONY: demo
TEST_PROGRAMS += testbin/demo testbin/demo.exe

testbin/demo: obj/linux/tests/demo/demo.o obj/linux/tests/harness/system.o
	$(LINK_LINUX_TEST)

testbin/demo.exe: obj/windows/tests/demo/demo.o obj/windows/tests/harness/system.o
	$(LINK_WINDOWS_TEST)

demo: all testbin/demo testbin/demo.exe testbin/driver/libcuda.so.1
	$(RUN_TEST_MODULE) demo.run --wine "$(WINE)"
