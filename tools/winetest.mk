# Wine's own test runner, with nvcuda_test.exe inside it. Needs configure --with-wine-source and a display.

.PHONY: check-winetest

ifeq ($(WINE_SOURCE),)
check-winetest:
	@echo "check-winetest needs configure --with-wine-source=DIR" >&2; exit 1
else
obj/winetest/tests.o: testbin/nvcuda_test.exe
	echo 'NVCUDA_TEST.EXE TESTRES "$<"' | $(WINDRES) -O coff -o $@

# Without send.c, it cannot submit a report.
testbin/winetest.exe: $(addprefix $(WINE_SOURCE)/programs/winetest/,main.c gui.c util.c) obj/winetest/tests.o
	$(WINEGCC) -b x86_64-w64-mingw32 -w -D__WINESRC__ -idirafter $(WINE_SOURCE)/include $^ \
	    -Wl,--defsym=send_file=abort -luuid -lcomctl32 -lversion -luser32 -lgdi32 -ladvapi32 -lole32 -o $@

check-winetest: all testbin/winetest.exe testbin/driver/libcuda.so.1
	$(RUN_TEST_MODULE) release.winetest --build . --wine $(WINE) --report testbin/winetest.report
endif
