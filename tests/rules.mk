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

include $(DLLS:%=$(srcdir)/dlls/%/tests/rules.mk)
