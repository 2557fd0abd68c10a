# The bridge, and how any DLL is built on it.

BRIDGE_DIR = $(srcdir)/dlls/nvbridge
# The small model spares each use of a global an indirection.
BRIDGE_FLAGS = -I$(BRIDGE_DIR) -I$(BRIDGE_DIR)/pe -I$(srcdir)/dlls -mcmodel=small
UNIX_INCLUDE = -I$(BRIDGE_DIR) -I$(srcdir)/dlls -idirafter $(WINE_HEADERS)
COMPILE_UNIXLIB = $(COMPILE_UNIX) -fvisibility=hidden $(UNIX_INCLUDE)

# The argument is a DLL's folder.
sources_in = $(sort $(wildcard $1/pe/*.c $1/pe/*/*.c))
unix_sources = $(sort $(wildcard $1/unix/*.c $1/unix/*/*.c))
pe_objects = $(patsubst $(srcdir)/%.c,obj/pe/%.o,$1)
WINE_IMPORTS = obj/pe/libwine-ntdll.a obj/pe/libwine-kernel32.a obj/pe/libwine-ucrtbase.a
BRIDGE_OBJECTS = $(call pe_objects,$(filter-out $(BRIDGE_DIR)/pe/client/%,$(call sources_in,$(BRIDGE_DIR))))
BRIDGE_UNIX_OBJECTS = $(patsubst $(srcdir)/%.c,obj/unix/%.o,$(call unix_sources,$(BRIDGE_DIR)))
# Each DLL has a log of its own, to say so when nvbridge.dll is of another build.
CLIENT_OBJECTS = $(call pe_objects,$(wildcard $(BRIDGE_DIR)/pe/client/*.c) $(BRIDGE_DIR)/pe/base/log.c)
BRIDGE_LIBRARIES = obj/pe/libclient.a obj/pe/libnvbridge.a $(WINE_IMPORTS)

obj/pe/%.o: $(srcdir)/%.c
	@mkdir -p $(@D)
	$(COMPILE_PE) $(BRIDGE_FLAGS) $(OWN_INCLUDE) -c $< -o $@

obj/pe/%.o: obj/%.c
	@mkdir -p $(@D)
	$(COMPILE_PE) $(BRIDGE_FLAGS) -c $< -o $@

obj/unix/%.o: $(srcdir)/%.c
	@mkdir -p $(@D)
	$(COMPILE_UNIXLIB) $(OWN_INCLUDE) -c $< -o $@

obj/unix/%.o: obj/%.c
	@mkdir -p $(@D)
	$(COMPILE_UNIXLIB) -c $< -o $@

# Programs read the driver's version from a file's last five digits: 32.0.15.8088 is 580.88.
DRIVER_VERSION = 32.0.$(shell expr 10 + $(DRIVER_BRANCH) / 100).$(shell expr $(DRIVER_BRANCH) % 100 '*' 100)
obj/pe/%-version.o: $(BRIDGE_DIR)/pe/version.rc Makefile
	@mkdir -p obj/pe/$*-version
	printf '#define DLL_NAME "%s"\n#define NVCUDA_VERSION "%s"\n#define NVCUDA_VERSION_NUMBERS %s,0\n' \
	    $* $(VERSION) $$(echo $(VERSION) | tr . ,) >obj/pe/$*-version/version.h
	printf '#define DRIVER_VERSION "%s"\n#define DRIVER_VERSION_NUMBERS %s\n' \
	    $(DRIVER_VERSION) $$(echo $(DRIVER_VERSION) | tr . ,) >>obj/pe/$*-version/version.h
	$(WINDRES) -Iobj/pe/$*-version $< $@

MAKE_IMPORT_LIBRARY = mkdir -p $(@D) && $(DLLTOOL) --temp-prefix $(@:.a=) -d $< -l $@

obj/pe/libwine-%.a: $(BRIDGE_DIR)/pe/%.def
	$(MAKE_IMPORT_LIBRARY)

obj/pe/lib%.a: obj/generated/%/exports.def
	$(MAKE_IMPORT_LIBRARY)

obj/pe/libclient.a: $(CLIENT_OBJECTS)
	rm -f $@ && $(PE_AR) rcs $@ $^

obj/pe/libnvbridge.a: obj/pe/nvbridge.def
	$(MAKE_IMPORT_LIBRARY)

# Every function of the bridge, and the one variable that says which build it is.
obj/pe/nvbridge.def: $(BRIDGE_OBJECTS)
	printf 'LIBRARY nvbridge.dll\nEXPORTS\ninterface_id DATA\n' >$@
	$(PE_NM) --extern-only --defined-only $^ | awk '$$2 == "T" && $$3 != "DllMain" { print $$3 }' | sort -u >>$@

# The argument is the base, clear of the range at 0x200000000, which the driver wants for itself.
link_dll = mkdir -p $(@D) && $(PE_CC) $(PE_CFLAGS) -shared -static-libgcc \
    -Wl,--image-base=$1,--undefined=DllMain,--no-insert-timestamp $(filter-out %.a,$^) $(filter %.a,$^) -o $@

generated_objects = $(addprefix obj/pe/$1/,pe_thunks.o pe_library.o layout.o)
GENERATED_FOR_EACH = calls.h layout.c pe_calls.h pe_thunks.c pe_library.c exports.def refusals.md unix_thunks.c \
    echo_driver.c echo_calls.c export_list.c driver_defaults.c driver.map

# The arguments are a folder under obj/, the libraries' folders, their headers, and the unix library to make.
# The generator leaves a file alone if its text is the same.
define bridge_for
$(foreach name,$(notdir $2),$(addprefix obj/$1/$(name)/,$(GENERATED_FOR_EACH))) obj/$1/identity.c obj/$1/unix_table.c: \
    obj/$1/stamp ;

obj/$1/stamp: $$(srcdir)/tools/make_nvcuda $$(wildcard $$(srcdir)/tools/generator/*.py) Makefile \
    $(2:=/api.policy) $(wildcard $(2:=/unix_calls.h)) $$(PROTOCOL) $3
	$$(PYTHON) -B $$< --cpp "$$(CC) -E $$(API_INCLUDE)" --protocol $$(PROTOCOL) --version $$(VERSION) --output $$(@D) $2
	touch $$@

$4: $$(BRIDGE_DIR)/unix/nvbridge.spec $$(BRIDGE_UNIX_OBJECTS) obj/unix/$1/identity.o obj/unix/$1/unix_table.o \
    $(patsubst $(srcdir)/%.c,obj/unix/%.o,$(wildcard $(2:=/unix/*.c))) \
    $(foreach name,$(notdir $2),obj/unix/$1/$(name)/unix_thunks.o obj/unix/$1/$(name)/layout.o)
	@mkdir -p $$(@D)
	$$(WINEGCC) -m64 -shared $$^ $$(LDFLAGS) -Wl,-z,nodelete -ldl -lpthread -o obj/unix/$1/nvbridge.dll.so
	cp obj/unix/$1/nvbridge.dll.so $$@
endef
PROTOCOL = $(sort $(wildcard $(addprefix $(BRIDGE_DIR)/,*.h pe/*.h pe/*/*.h)))

# The arguments are the DLL's name, its base, and what else it is linked from.
define dll
DLL_INPUTS_$1 = $(call pe_objects,$(call sources_in,$(srcdir)/dlls/$1)) $(call generated_objects,generated/$1) \
    obj/generated/$1/exports.def obj/pe/$1-version.o $3 $(BRIDGE_LIBRARIES)
$(call pe_objects,$(call sources_in,$(srcdir)/dlls/$1)): | obj/generated/$1/pe_calls.h
$(patsubst $(srcdir)/%.c,obj/unix/%.o,$(wildcard $(srcdir)/dlls/$1/unix/*.c)): | obj/generated/$1/calls.h
obj/pe/dlls/$1/%.o obj/unix/dlls/$1/%.o: OWN_INCLUDE = -iquote $(srcdir)/dlls/$1/pe -Iobj/generated/$1
all: stage/native/$1.dll stage/x86_64-windows/$1.dll

stage/native/$1.dll: $$(DLL_INPUTS_$1)
	$$(call link_dll,$2)
endef

BRIDGE_INPUTS = $(BRIDGE_OBJECTS) obj/pe/nvbridge.def obj/pe/nvbridge-version.o $(WINE_IMPORTS)
all: stage/native/nvbridge.dll stage/x86_64-windows/nvbridge.dll

stage/native/nvbridge.dll: obj/pe/generated/identity.o $(BRIDGE_INPUTS)
	$(call link_dll,0x6f4df0000000)

stage/x86_64-windows/%.dll: stage/native/%.dll
	@mkdir -p $(@D)
	cp $< $@
	$(WINEBUILD) --builtin $@

API_HEADERS = $(wildcard $(srcdir)/include/nvcuda/*.h $(CUDA_HEADERS)/*.h $(VIDEO_HEADERS)/*.h)
$(eval $(call bridge_for,generated,$(DLLS:%=$(srcdir)/dlls/%),$(API_HEADERS),stage/x86_64-unix/nvbridge.so))
all: stage/x86_64-unix/nvbridge.so
