# nvidia-smi.exe, for a prefix and for a Wine build, and its unix library.

all: stage/nvidia-smi.exe stage/x86_64-windows/nvidia-smi.exe stage/x86_64-unix/nvidia-smi.so

stage/nvidia-smi.exe: obj/pe/tools/nvidia_smi/main.o \
    $(addprefix obj/pe/dlls/nvbridge/pe/base/,unixlib_handle.o text.o) $(WINE_IMPORTS)
	@mkdir -p $(@D)
	$(PE_CC) $(PE_CFLAGS) -municode -Wl,--no-insert-timestamp $^ -o $@

stage/x86_64-windows/nvidia-smi.exe: stage/nvidia-smi.exe
	@mkdir -p $(@D)
	cp $< $@
	$(WINEBUILD) --builtin $@

stage/x86_64-unix/nvidia-smi.so: $(srcdir)/tools/nvidia_smi/unix.spec obj/unix/tools/nvidia_smi/unix.o
	@mkdir -p $(@D)
	$(WINEGCC) -m64 -shared $^ $(LDFLAGS) -o obj/unix/tools/nvidia_smi/nvidia-smi.dll.so
	cp obj/unix/tools/nvidia_smi/nvidia-smi.dll.so $@
