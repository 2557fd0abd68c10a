# The Check tests under AddressSanitizer, and the queue's under ThreadSanitizer too.

UNIT_SOURCES = $(wildcard $(srcdir)/tests/unit/*.c) $(srcdir)/dlls/nvcuda/pe/images/image.c \
    $(addprefix $(BRIDGE_DIR)/,pe/base/map.c unix/environment.c unix/queue.c) \
    $(filter-out %/budget.c,$(wildcard $(BRIDGE_DIR)/unix/pinned/*.c))

obj/unit/%: $(UNIT_SOURCES) $(wildcard $(addprefix $(BRIDGE_DIR)/,*.h */*.h */*/*.h))
	@mkdir -p $(@D)
	$(COMPILE_UNIX) -MF /dev/null -O1 -fsanitize=$(SANITIZERS_$*) -fno-sanitize-recover=all $(UNIX_INCLUDE) \
	    -I$(BRIDGE_DIR)/pe -I$(srcdir)/dlls/nvcuda $(UNIT_SOURCES) $$(pkg-config --cflags --libs check) -o $@
SANITIZERS_address = address,undefined
SANITIZERS_thread = thread

# The sanitizers of older compilers cannot start where the kernel randomizes many address bits.
check-unit: obj/unit/address obj/unit/thread $(IMAGES)
	setarch -R obj/unit/address
	CK_RUN_CASE=queue TSAN_OPTIONS=halt_on_error=1 setarch -R obj/unit/thread
