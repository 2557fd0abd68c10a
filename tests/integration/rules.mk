TEST_PROGRAMS += testbin/probe.exe testbin/faults.exe testbin/host_memory.exe testbin/importer.dll \
    testbin/hybrid/nvcudart_hybrid64.dll

testbin/probe.exe testbin/faults.exe testbin/host_memory.exe: testbin/%.exe: \
    $(addprefix obj/windows/,tests/integration/%.o generated/nvcuda/export_list.o $(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)

TEST_PROGRAMS += testbin/slow_images.exe
testbin/slow_images.exe: obj/windows/tests/integration/slow_images.o obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)

testbin/importer.dll: obj/windows/tests/integration/importer.o obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST) -shared

testbin/hybrid/nvcudart_hybrid64.dll: obj/windows/tests/integration/hybrid.o
	$(LINK_WINDOWS_TEST) -shared

ifneq ($(filter nvcudart_hybrid64,$(DLLS)),)
TEST_PROGRAMS += testbin/runtime13.exe

testbin/runtime13.exe: $(addprefix obj/windows/,tests/integration/runtime13.o $(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)
endif

ifneq ($(filter nvml,$(DLLS)),)
TEST_PROGRAMS += testbin/nvml_probe.exe

testbin/nvml_probe.exe: $(addprefix obj/windows/,tests/integration/nvml.o $(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)
endif

ifneq ($(filter nvcuvid,$(DLLS)),)
TEST_PROGRAMS += testbin/media_probe.exe

testbin/media_probe.exe: $(addprefix obj/windows/,tests/integration/media.o $(TEST_SUPPORT)) \
    $(patsubst %,obj/pe/lib%.a,nvcuvid nvencodeapi64 nvoptix nvcuda)
	$(LINK_WINDOWS_TEST)
endif

TEST_PROGRAMS += testbin/neighbours.exe testbin/other_library.so

testbin/neighbours.exe: obj/windows/tests/integration/neighbours.o obj/windows/tests/harness/system.o
	$(LINK_WINDOWS_TEST)

testbin/other_library.so: $(BRIDGE_DIR)/unix/nvbridge.spec obj/linux/tests/integration/other_library.o
	$(WINEGCC) -m64 -shared $^ $(LDFLAGS) -ldl -o obj/linux/other_library.dll.so
	cp obj/linux/other_library.dll.so $@

TEST_PROGRAMS += testbin/smi_caller.exe
testbin/smi_caller.exe: obj/windows/tests/integration/smi_caller.o
	$(LINK_WINDOWS_TEST)
