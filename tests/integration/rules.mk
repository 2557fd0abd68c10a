TEST_PROGRAMS += testbin/probe.exe testbin/hybrid/nvcudart_hybrid64.dll

testbin/probe.exe: $(addprefix obj/windows/,tests/integration/probe.o $(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)

testbin/hybrid/nvcudart_hybrid64.dll: obj/windows/tests/integration/hybrid.o
	$(LINK_WINDOWS_TEST) -shared
