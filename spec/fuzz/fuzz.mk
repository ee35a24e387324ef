# `make fuzz` runs libFuzzer, under ASan and UBSan, on each spec/fuzz/NAME_fuzz.lua. By default the
# run is short and seeded. `make fuzz FUZZ=csv FUZZ_OPTIONS=-max_total_time=600` is a long one.

FUZZ ?= $(patsubst spec/fuzz/%_fuzz.lua,%,$(wildcard spec/fuzz/*_fuzz.lua))
FUZZ_OPTIONS ?= -seed=1 -runs=20000 -max_total_time=4
FUZZ_FLAGS = -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp

.PHONY: fuzz

$(BUILD)/fuzzer: $(BUILD)/spec/fuzz/driver.o $(BUILD)/libvarsel.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LINK) $(LUA_LIBS)

fuzz:
	+$(MAKE) --no-print-directory CC=clang BUILD=$(BUILD)/fuzz BASELINE_ONLY=1 \
		CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/fuzzer
	@for name in $(FUZZ); do \
		corpus=$(BUILD)/fuzz/corpus/$$name; rm -rf $$corpus; mkdir -p $$corpus; echo "Fuzzing $$name"; \
		FUZZ_TARGET=spec/fuzz/$${name}_fuzz.lua FUZZ_CORPUS=$$corpus OPENBLAS_NUM_THREADS=1 \
			ASAN_OPTIONS=allocator_may_return_null=1 $(BUILD)/fuzz/fuzzer -verbosity=0 -print_final_stats=1 \
			-timeout=20 -print_funcs=0 -artifact_prefix=$(BUILD)/fuzz/$$name- $(FUZZ_OPTIONS) $$corpus || exit 1; \
	done
