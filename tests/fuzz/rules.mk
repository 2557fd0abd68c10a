.PHONY: fuzz
CLANG = clang
FUZZ_OPTIONS = -seed=1 -runs=200000

obj/fuzz/image: $(srcdir)/tests/fuzz/image.c $(DLL_DIR)/aids/image.c $(DLL_DIR)/aids/image.h
	@mkdir -p $(@D)/corpus
	$(CLANG) -g -O1 $(WARNINGS) -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(DLL_INCLUDE) \
	    $(filter %.c,$^) -o $@

fuzz: obj/fuzz/image $(IMAGES)
	setarch -R $< -timeout=5 -verbosity=0 -print_final_stats=1 $(FUZZ_OPTIONS) obj/fuzz/corpus obj/images
