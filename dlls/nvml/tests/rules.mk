# The conformance tests, as a Windows program and as its Linux twin.

TEST_PROGRAMS += testbin/nvml_test.exe testbin/nvml_test
NVML_TEST_OBJECTS = dlls/nvml/tests/nvml.o $(addprefix tests/harness/,winetest.o observe.o system.o)

testbin/nvml_test: $(addprefix obj/linux/,$(NVML_TEST_OBJECTS)) testbin/driver/libnvidia-ml.so.1
	$(LINK_LINUX_TEST)

testbin/nvml_test.exe: $(addprefix obj/windows/,$(NVML_TEST_OBJECTS)) obj/pe/libnvml.a
	$(LINK_WINDOWS_TEST)
