# The DLL in its two forms, and its unix library.

DLLS += nvcuda
DLL_DIR = $(srcdir)/dlls/nvcuda
DLL_INCLUDE = -I$(DLL_DIR)
# The small model spares each use of a global an indirection.
DLL_FLAGS = $(DLL_INCLUDE) -mcmodel=small
UNIX_INCLUDE = $(DLL_INCLUDE) -idirafter $(WINE_HEADERS)

PE_SOURCES = $(sort $(wildcard $(addprefix $(DLL_DIR)/,*.c aids/*.c callbacks/*.c interop/*.c tables/*.c)))
PE_OBJECTS = $(PE_SOURCES:$(DLL_DIR)/%.c=obj/pe/%.o) obj/pe/version.o \
    $(addprefix obj/pe/generated/,pe_thunks.o pe_functions.o layout.o)
DLL_INPUTS = $(PE_OBJECTS) obj/generated/nvcuda.def obj/pe/libwine-ntdll.a obj/pe/libwine-kernel32.a
UNIX_SOURCES = $(sort $(wildcard $(DLL_DIR)/unix/*.c))
UNIX_OBJECTS = $(UNIX_SOURCES:$(DLL_DIR)/%.c=obj/%.o) $(addprefix obj/unix/generated/,unix_thunks.o layout.o)

all: stage/native/nvcuda.dll stage/x86_64-windows/nvcuda.dll stage/x86_64-unix/nvcuda.so

# The generator leaves a file alone if its text is the same.
GENERATED = $(addprefix obj/generated/,calls.h interface.h layout.c nvcuda.def pe_calls.h pe_functions.c \
    pe_thunks.c unix_thunks.c refusals.md echo_driver.c echo_calls.c export_list.c driver_defaults.c \
    driver.map driver-10000.map driver-11040.map)
$(GENERATED): obj/generated/stamp ;

obj/generated/stamp: $(srcdir)/tools/make_nvcuda $(wildcard $(srcdir)/tools/generator/*.py) Makefile \
    $(DLL_DIR)/api.policy $(DLL_DIR)/unixlib.h $(wildcard $(srcdir)/include/nvcuda/*.h $(CUDA_HEADERS)/cuda*.h)
	$(PYTHON) -B $< --cpp "$(CC) -E $(API_INCLUDE)" --header $(srcdir)/include/nvcuda/cuda_versions.h \
	    --policy $(DLL_DIR)/api.policy --protocol $(DLL_DIR)/unixlib.h --version $(VERSION) --output $(@D)
	touch $@

obj/pe/%.o: $(DLL_DIR)/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE_PE) $(DLL_FLAGS) -c $< -o $@

obj/pe/generated/%.o: obj/generated/%.c
	@mkdir -p $(@D)
	$(COMPILE_PE) $(DLL_FLAGS) -c $< -o $@

obj/pe/version.o: $(DLL_DIR)/version.rc Makefile
	@mkdir -p $(@D)
	printf '#define NVCUDA_VERSION "%s"\n#define NVCUDA_VERSION_NUMBERS %s,0\n' \
	    $(VERSION) $$(echo $(VERSION) | tr . ,) >obj/pe/version.h
	$(WINDRES) -Iobj/pe $< $@

obj/pe/libwine-%.a: $(DLL_DIR)/%.def
	@mkdir -p $(@D)
	$(DLLTOOL) --temp-prefix obj/pe/wine-$* -d $< -l $@

obj/pe/libnvcuda.a: obj/generated/nvcuda.def
	@mkdir -p $(@D)
	$(DLLTOOL) --temp-prefix obj/pe/nvcuda -d $< -l $@

# The base is clear of the range at 0x200000000, which the driver wants for itself.
stage/native/nvcuda.dll: $(DLL_INPUTS)
	@mkdir -p $(@D)
	$(PE_CC) $(PE_CFLAGS) -shared -static-libgcc -Wl,--image-base=0x6f4e00000000,--no-insert-timestamp $^ -o $@

stage/x86_64-windows/nvcuda.dll: stage/native/nvcuda.dll
	@mkdir -p $(@D)
	cp $< $@
	$(WINEBUILD) --builtin $@

obj/unix/%.o: $(DLL_DIR)/unix/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE_UNIX) -fvisibility=hidden $(UNIX_INCLUDE) -c $< -o $@

obj/unix/generated/%.o: obj/generated/%.c
	@mkdir -p $(@D)
	$(COMPILE_UNIX) -fvisibility=hidden $(UNIX_INCLUDE) -c $< -o $@

stage/x86_64-unix/nvcuda.so: $(DLL_DIR)/unix/nvcuda.spec $(UNIX_OBJECTS)
	@mkdir -p $(@D)
	$(WINEGCC) -m64 -shared $^ $(LDFLAGS) -Wl,-z,nodelete -ldl -lpthread -o obj/unix/nvcuda.dll.so
	cp obj/unix/nvcuda.dll.so $@
