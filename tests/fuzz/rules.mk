.PHONY: fuzz
CLANG = clang
FUZZ_OPTIONS = -seed=1 -runs=200000

obj/fuzz/image: $(srcdir)/tests/fuzz/image.c $(addprefix $(srcdir)/dlls/nvcuda/pe/images/,image.c image.h)
	@mkdir -p $(@D)/corpus
	$(CLANG) -g -O1 $(WARNINGS) -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I$(srcdir)/dlls/nvcuda \
	    $(filter %.c,$^) -o $@

fuzz: obj/fuzz/image $(IMAGES)
	setarch -R $< -timeout=5 -verbosity=0 -print_final_stats=1 $(FUZZ_OPTIONS) obj/fuzz/corpus obj/images
