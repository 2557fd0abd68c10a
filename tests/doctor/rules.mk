# What the tests of `nvcuda-setup doctor` and `nvcuda-setup stats` run.

TEST_PROGRAMS += $(addprefix testbin/doctor/,libcuda.so.1 other.dll stats_subject.exe)

testbin/doctor/libcuda.so.1: obj/linux/tests/doctor/stand_in_driver.o
	@mkdir -p $(@D)
	$(CC) -shared $< $(LDFLAGS) -o $@

testbin/doctor/other.dll: obj/windows/tests/doctor/other_dll.o
	$(LINK_WINDOWS_TEST) -shared

testbin/doctor/stats_subject.exe: obj/windows/tests/doctor/stats_subject.o obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)
