# varsel inside a C program, and everything under the sanitizers.
# `make test-host ONLY=fork` runs the C tests whose names hold that word.

HOST_SOURCES = $(wildcard spec/host/*.c)
LOCALES ?= $(abspath $(BUILD))/locales

# ASan's allocator must return NULL for the specs' absurd requests, as malloc does.
ADDRESS_FLAGS = -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all
ADDRESS_OPTIONS = ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=1:quarantine_size_mb=32 \
	UBSAN_OPTIONS=print_stacktrace=1
SANITIZED = $(MAKE) --no-print-directory CC=gcc CPPFLAGS=-DSANITIZED=1 LOCALES=$(LOCALES)
WITH_ADDRESS = $(SANITIZED) BUILD=$(BUILD)/address CFLAGS='$(ADDRESS_FLAGS)'

.PHONY: test-host sanitize sanitize-build sanitize-specs sanitize-host sanitize-threads

$(BUILD)/host-tests: $(HOST_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libvarsel.a
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=pthread_create -o $@ $^ $(LINK) $(LUA_LIBS)

# Needs Debian's package `locales`.
$(LOCALES)/de_DE.UTF-8:
	mkdir -p $(@D)
	localedef -i de_DE -f UTF-8 $@

test-host: $(BUILD)/host-tests $(BUILD)/varsel.so $(LOCALES)/de_DE.UTF-8
	TEST_LOCALES=$(LOCALES) $(FIND_MODULE) $< $(ONLY)

bench: $(BUILD)/bench_host.so
$(BUILD)/bench_host.so: $(BUILD)/spec/bench/host.o $(BUILD)/varsel.so
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $< -L$(BUILD) -l:varsel.so -Wl,-rpath,'$$ORIGIN'

sanitize: sanitize-specs sanitize-host sanitize-threads

sanitize-build: $(LOCALES)/de_DE.UTF-8
	+$(WITH_ADDRESS) all $(BUILD)/address/host-tests

# The interpreter is not built with ASan, whose runtime must load first. A spec tagged #replicates takes
# the paths of others many times, to measure a rate or compare runs, and shows a sanitizer nothing new.
sanitize-specs: sanitize-build
	+$(ADDRESS_OPTIONS) $(WITH_ADDRESS) LUA="LD_PRELOAD=$$(gcc -print-file-name=libasan.so) $(LUA)" test \
		SPEC='--exclude-tags=replicates $(SPEC)'

sanitize-host: sanitize-build
	+$(ADDRESS_OPTIONS) $(WITH_ADDRESS) test-host

# ThreadSanitizer cannot see how OpenBLAS's own threads synchronise. Every instruction set shares
# data between threads in the same way, so one is enough.
sanitize-threads: $(LOCALES)/de_DE.UTF-8
	+OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 $(SANITIZED) BUILD=$(BUILD)/thread \
		BASELINE_ONLY=1 CFLAGS='-O1 -g1 -fsanitize=thread' test-host ONLY='max_threads their among'

-include $(HOST_SOURCES:%.c=$(BUILD)/%.d)
