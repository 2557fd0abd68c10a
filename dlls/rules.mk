# nvbridge.dll, its unix library, and each DLL in DLLS.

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

# Each DLL has a log of its own, to say so when nvbridge.dll is of another build.
obj/pe/libclient.a: $(call pe_objects,$(wildcard $(BRIDGE_DIR)/pe/client/*.c) $(BRIDGE_DIR)/pe/base/log.c)
	rm -f $@ && $(PE_AR) rcs $@ $^

obj/pe/libnvbridge.a: obj/pe/nvbridge.def
	$(MAKE_IMPORT_LIBRARY)

# Every function of the bridge, and the one variable that says which build it is.
obj/pe/nvbridge.def: $(BRIDGE_OBJECTS)
	printf 'LIBRARY nvbridge.dll\nEXPORTS\ninterface_id DATA\n' >$@
	$(PE_NM) --extern-only --defined-only $^ | awk '$$2 == "T" && $$3 != "DllMain" { print $$3 }' | sort -u >>$@

# The argument is the DLL's name. Its base is 256 MiB above that of the DLL before it.
define dll
$(call pe_objects,$(call sources_in,$(srcdir)/dlls/$1)): | obj/generated/$1/pe_calls.h
$(patsubst $(srcdir)/%.c,obj/unix/%.o,$(wildcard $(srcdir)/dlls/$1/unix/*.c)): | obj/generated/$1/calls.h
obj/pe/dlls/$1/%.o obj/unix/dlls/$1/%.o: OWN_INCLUDE = -iquote $(srcdir)/dlls/$1/pe -Iobj/generated/$1

stage/native/$1.dll: $(call dll_inputs,$1)
	$$(call link_dll,$(shell printf 0x%x $$((0x6f4e00000000 + ($(words $(EARLIER_DLLS)) << 28)))))
EARLIER_DLLS += $1
endef
$(foreach name,$(DLLS),$(eval $(call dll,$(name))))
stage/native/nvcudart_hybrid64.dll: obj/pe/libnvcuda.a

stage/native/nvbridge.dll: obj/pe/generated/identity.o $(BRIDGE_INPUTS)
	$(call link_dll,0x6f4df0000000)

stage/x86_64-windows/%.dll: stage/native/%.dll
	@mkdir -p $(@D)
	cp $< $@
	$(WINEBUILD) --builtin $@

API_HEADERS = $(wildcard $(srcdir)/include/nvcuda/*.h $(CUDA_HEADERS)/*.h $(VIDEO_HEADERS)/*.h)
$(eval $(call bridge_for,generated,$(DLLS:%=$(srcdir)/dlls/%),$(API_HEADERS),stage/x86_64-unix/nvbridge.so))
all: stage/x86_64-unix/nvbridge.so $(foreach name,nvbridge $(DLLS),stage/native/$(name).dll stage/x86_64-windows/$(name).dll)
