TEST_PROGRAMS += testbin/graphics.exe testbin/at_detach.dll

testbin/at_detach.dll: obj/windows/tests/harness/at_detach.o
	$(LINK_WINDOWS_TEST) -shared

testbin/graphics.exe: $(patsubst $(srcdir)/%.c,obj/windows/%.o,$(wildcard $(srcdir)/tests/graphics/*.c)) \
    $(addprefix obj/windows/,$(TEST_SUPPORT)) obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST) -ld3d9 -ld3d10 -ld3d11 -ldxgi -lopengl32 -lgdi32
