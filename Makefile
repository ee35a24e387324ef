# Builds the module into $(BUILD). `make setup` installs what that needs on Debian 12.

LUA ?= lua5.4
BUILD ?= build
CFLAGS ?= -O2 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags lua5.4)
LIBS ?= -llapacke -lopenblas -lcsv -lpthread -lm

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -fno-math-errno -pthread -Icsrc $(LUA_CFLAGS) $(WARNINGS)

ISAS = baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_avx2 = -mavx2 -mfma
ISA_FLAGS_avx512 = -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl

SIMD_SOURCES = $(wildcard csrc/*/*.simd.c csrc/*/*/*.simd.c)
PLAIN_SOURCES = $(filter-out $(SIMD_SOURCES),$(wildcard csrc/*/*.c csrc/*/*/*.c))
LUA_SOURCES := $(sort $(shell find lua/varsel -name '*.lua' -not -path 'lua/varsel/core/*'))
OBJECTS = $(PLAIN_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/sources.o \
	$(foreach isa,$(ISAS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/%.$(isa).o))

RUN_LUA = LUA_CPATH_5_4='$(abspath $(BUILD))/?.so;;' $(LUA)

.PHONY: all test format clean
.DELETE_ON_ERROR:

all: $(BUILD)/varsel.so

$(BUILD)/varsel.so: $(OBJECTS)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

define ISA_RULE
$(BUILD)/%.$(1).o: %.simd.c
	@mkdir -p $$(@D)
	$$(CC) $$(COMPILE) $$(CFLAGS) -ffp-contract=fast -DVS_ISA=$(1) $$(ISA_FLAGS_$(1)) -MMD -MP -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call ISA_RULE,$(isa))))

$(BUILD)/sources.c: csrc/binding/embed.lua $(LUA_SOURCES)
	@mkdir -p $(@D)
	$(LUA) $^ > $@

$(BUILD)/sources.o: $(BUILD)/sources.c
	$(CC) $(COMPILE) -c -o $@ $<

test: all
	$(RUN_LUA) /usr/bin/busted $(SPEC)

format:
	clang-format -i $$(git ls-files -co --exclude-standard '*.c' '*.h')

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(wildcard spec/*/*.mk)
