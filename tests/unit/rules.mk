# The Check tests under AddressSanitizer, and the queue's under ThreadSanitizer too.

UNIT_SOURCES = $(wildcard $(srcdir)/tests/unit/*.c) $(addprefix $(DLL_DIR)/,block_table.c aids/image.c \
    unix/account.c unix/budget_setting.c unix/environment.c unix/memory_limit.c unix/process_state.c \
    unix/queue.c)

obj/unit/%: $(UNIT_SOURCES) $(wildcard $(DLL_DIR)/unix/*.h $(DLL_DIR)/*.h) | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE_UNIX) -MF /dev/null -O1 -fsanitize=$(SANITIZERS_$*) -fno-sanitize-recover=all $(UNIX_INCLUDE) \
	    $(UNIT_SOURCES) $$(pkg-config --cflags --libs check) -o $@
SANITIZERS_address = address,undefined
SANITIZERS_thread = thread

# The sanitizers of older compilers cannot start where the kernel randomizes many address bits.
check-unit: obj/unit/address obj/unit/thread $(IMAGES)
	setarch -R obj/unit/address
	CK_RUN_CASE=queue TSAN_OPTIONS=halt_on_error=1 setarch -R obj/unit/thread
