TEST_PROGRAMS += testbin/empty/libcuda.so.1 testbin/empty/empty.exe

obj/linux/tests/empty/driver.o: TEST_INCLUDE += -I$(srcdir)/tests/driver

testbin/empty/libcuda.so.1: obj/linux/tests/empty/driver.o obj/linux/generated/nvcuda/driver_defaults.o
	$(LINK_LINUX_TEST) -shared

testbin/empty/empty.exe: $(addprefix obj/windows/,tests/empty/empty.o generated/nvcuda/export_list.o $(TEST_SUPPORT)) \
    obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)
