# What the test programs share. Each source can be built for Linux and for Windows.

TEST_INCLUDE = -I$(srcdir)/tests/harness -I$(srcdir)/dlls/nvcuda/tests -Wa,-Iobj/images
# Static, so that the programs run on hosts that have nothing installed.
NETTLE = -l:libnettle.a

# The arguments are a folder under obj/, the compile command and the system.
define test_objects
obj/$1/%.o: $$(srcdir)/%.c
	@mkdir -p $$(@D)
	$$($2) $$(TEST_INCLUDE) -c $$< -o $$@

obj/$1/tests/harness/system.o: $$(srcdir)/tests/harness/system_$3.c
	@mkdir -p $$(@D)
	$$($2) -c $$< -o $$@

obj/$1/generated/%.o: obj/generated/%.c
	@mkdir -p $$(@D)
	$$($2) $$(TEST_INCLUDE) -c $$< -o $$@
endef
$(eval $(call test_objects,linux,COMPILE_UNIX,linux))
$(eval $(call test_objects,windows,COMPILE_PE,windows))

# Lazy binding lets a program start on a driver that lacks the functions whose tests it skips.
LINK_LINUX_TEST = mkdir -p $(@D) && $(CC) -pthread $^ $(LDFLAGS) -Wl,-z,lazy -ldl -o $@
LINK_WINDOWS_TEST = mkdir -p $(@D) && $(PE_CC) -Wl,--no-insert-timestamp $^ -o $@

# The conformance tests of a library that works on a context, as a Windows program and as its Linux twin.
# The arguments are the DLL's name, and the test driver's libraries that it needs.
define sibling_test
TEST_PROGRAMS += testbin/$1_test.exe testbin/$1_test
$1_TEST_OBJECTS = $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(srcdir)/dlls/$1/tests/*.c)) dlls/nvcuda/tests/common.o \
    $(addprefix tests/harness/,winetest.o observe.o system.o siblings.o)

testbin/$1_test: $$(addprefix obj/linux/,$$($1_TEST_OBJECTS)) $(addprefix testbin/driver/,$2 libcuda.so.1)
	$$(LINK_LINUX_TEST)

testbin/$1_test.exe: $$(addprefix obj/windows/,$$($1_TEST_OBJECTS)) obj/pe/lib$1.a obj/pe/libnvcuda.a
	$$(LINK_WINDOWS_TEST)
endef

include $(DLLS:%=$(srcdir)/dlls/%/tests/rules.mk)
