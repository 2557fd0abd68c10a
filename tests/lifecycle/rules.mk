TEST_PROGRAMS += testbin/lifecycle.exe testbin/plugin.dll

testbin/lifecycle.exe: obj/windows/tests/lifecycle/lifecycle.o obj/windows/tests/harness/system.o
	$(LINK_WINDOWS_TEST)

testbin/plugin.dll: obj/windows/tests/lifecycle/plugin.o obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST) -shared
