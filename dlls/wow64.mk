# The 32-bit nvcuda.dll and its unix library, if there is an i686 compiler.

ifneq ($(PE32_CC),)
WOW64_DIR = $(srcdir)/dlls/nvcuda32
WOW64_GENERATED = obj/generated32
WOW64_FLAGS = -I$(BRIDGE_DIR) -I$(BRIDGE_DIR)/pe -I$(srcdir)/dlls -I$(WOW64_GENERATED)
# The binutils that belong to the compiler.
pe32_tool = $(patsubst %-gcc,%,$(patsubst %-win32,%,$(patsubst %-posix,%,$(firstword $(PE32_CC)))))-$1

$(addprefix $(WOW64_GENERATED)/,calls.h wrappers.h pe_calls.h pe_thunks.c unix_thunks.c identity.c layout.c exports.def): \
    $(WOW64_GENERATED)/stamp ;

$(WOW64_GENERATED)/stamp: $(srcdir)/tools/make_nvcuda32 $(wildcard $(addprefix $(srcdir)/tools/generator/,*.py wow64/*.py)) \
    Makefile $(srcdir)/dlls/nvcuda/api.policy $(WOW64_DIR)/api.policy $(wildcard $(WOW64_DIR)/*.h) $(BRIDGE_DIR)/unixlib.h \
    $(wildcard $(srcdir)/include/nvcuda/*.h $(CUDA_HEADERS)/*.h)
	$(PYTHON) -B $< --cpp "$(CC) -E $(API_INCLUDE)" --protocol $(WOW64_DIR)/protocol.h $(BRIDGE_DIR)/unixlib.h \
	    --version $(VERSION) --output $(@D) $(srcdir)/dlls/nvcuda $(WOW64_DIR)
	touch $@

obj/pe32/%.o: $(srcdir)/%.c | $(WOW64_GENERATED)/stamp
	@mkdir -p $(@D)
	$(COMPILE_PE32) $(WOW64_FLAGS) -c $< -o $@

obj/pe32/%.o: obj/%.c
	@mkdir -p $(@D)
	$(COMPILE_PE32) $(WOW64_FLAGS) -c $< -o $@

# Wine's own functions, which are cdecl. mingw-w64's library has the stdcall ones.
obj/pe32/libwine-%.a: $(BRIDGE_DIR)/pe/%.def
	mkdir -p $(@D) && $(call pe32_tool,dlltool) --temp-prefix $(@:.a=) -d $< -l $@

obj/pe32/libnvcuda.a: $(WOW64_GENERATED)/exports.def
	mkdir -p $(@D) && $(call pe32_tool,dlltool) --kill-at --temp-prefix $(@:.a=) -d $< -l $@

obj/pe32/version.o: $(BRIDGE_DIR)/pe/version.rc obj/pe/nvcuda-version.o
	mkdir -p $(@D) && $(call pe32_tool,windres) -Iobj/pe/nvcuda-version $< $@

stage/native32/nvcuda.dll: $(patsubst $(srcdir)/%.c,obj/pe32/%.o,$(call sources_in,$(WOW64_DIR)) \
    $(patsubst %,$(BRIDGE_DIR)/pe/base/%.c,environment log pages paths settings text unixlib_handle)) \
    $(addprefix obj/pe32/,generated32/pe_thunks.o generated32/identity.o generated32/layout.o version.o) \
    $(WOW64_GENERATED)/exports.def obj/pe32/libwine-ntdll.a obj/pe32/libwine-kernel32.a
	@mkdir -p $(@D)
	$(PE32_CC) $(PE_CFLAGS) $(DLL_LDFLAGS) \
	    -Wl,--kill-at,--disable-stdcall-fixup,--image-base=0x6f4e0000 $^ -lntdll -o $@

WOW64_UNIX_OBJECTS = $(patsubst $(srcdir)/%.c,obj/unix/%.o,$(call unix_sources,$(WOW64_DIR))) \
    obj/unix/generated32/unix_thunks.o obj/unix/generated32/identity.o
$(WOW64_UNIX_OBJECTS): UNIX_INCLUDE += -I$(WOW64_GENERATED)
$(WOW64_UNIX_OBJECTS): | $(WOW64_GENERATED)/stamp

obj/unix/generated32/spec.o: $(WOW64_DIR)/unix/nvcuda32.spec
	mkdir -p $(@D) && $(WINEBUILD) -m64 -fPIC --cc-cmd="$(CC)" --dll --entry=DllMain -E $< -o $@

# Not by winegcc, which has Windows code run the constructors, where thread-local variables are out of reach.
# With the bridge's unix code, which runs the calls and handles signals, callbacks and the exit.
stage/native32/nvcuda32.so: obj/unix/generated32/spec.o $(WOW64_UNIX_OBJECTS) $(BRIDGE_UNIX_OBJECTS) \
    $(patsubst $(srcdir)/%.c,obj/unix/%.o,$(sort $(wildcard $(WOW64_DIR)/ptx/*.c)))
	@mkdir -p $(@D)
	$(CC) -shared $^ $(LDFLAGS) -Wl,-Bsymbolic,-z,defs,-z,nodelete -ldl -lpthread -o $@

all: stage/native32/nvcuda.dll stage/native32/nvcuda32.so
endif
