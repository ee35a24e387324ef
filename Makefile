# Builds the module into $(BUILD). `make help` lists the targets; VERBOSE=1 shows the commands.

LUA ?= lua5.4
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags lua5.4)
LIBS ?= -llapacke -lopenblas -lcsv -lpthread -lm
BUSTED ?= /usr/bin/busted

VERSION := $(subst ",,$(lastword $(file < lua/varsel/version.lua)))
PACKAGES = gcc libc6-dev pkg-config lua5.4 liblua5.4-dev liblapacke-dev libopenblas-dev libcsv-dev \
	librandom123-dev libxxhash-dev lua-busted luarocks

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -fno-math-errno -pthread -Icsrc $(LUA_CFLAGS) \
	$(if $(BASELINE_ONLY),-DVS_BASELINE_ONLY) $(CPPFLAGS) $(WARNINGS)

# Before `make setup` there may be no compiler to ask.
WIDE_ISAS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512)
# BASELINE_ONLY=1 leaves out the wide kernels, for a build that is quicker to make and slower to run.
ISAS = baseline $(if $(BASELINE_ONLY),,$(WIDE_ISAS))
ISA_FLAGS_avx2 = -mavx2 -mfma
ISA_FLAGS_avx512 = -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl

SIMD_SOURCES = $(wildcard csrc/*/*.simd.c csrc/*/*/*.simd.c)
PLAIN_SOURCES = $(filter-out $(SIMD_SOURCES),$(wildcard csrc/*/*.c csrc/*/*/*.c))
LUA_SOURCES := $(sort $(shell find lua/varsel -name '*.lua' -not -path 'lua/varsel/core/*'))
OBJECTS = $(foreach isa,$(ISAS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/%.$(isa).o)) \
	$(PLAIN_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/sources.o

RUN_LUA = LUA_CPATH_5_4='$(abspath $(BUILD))/?.so;;' $(LUA)
SAY = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)
SETUP_FIRST = $(filter setup,$(MAKECMDGOALS))

# The commands that newcomers and LuaRocks run use every core, unless given their own -j.
ifneq ($(filter setup rock-build,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

.PHONY: all help setup demo test install rock rock-build rock-install clean
.DELETE_ON_ERROR:
$(VERBOSE).SILENT:

all: $(BUILD)/varsel.so

help:
	echo "make setup      install what the build needs, on Debian 12"
	echo "make demo       analyse the Hald cement data"
	echo "make test       run the specs (SPEC=spec/data for some)"
	echo "make test-host  run the C programs that embed varsel"
	echo "make test-docs  check the manual's code, links and reference; make test-examples"
	echo "make sanitize   run both under the sanitizers"
	echo "make fuzz       fuzz the parsers"
	echo "make bench      run the benchmarks (BENCH=csv for one)"
	echo "make lint       check format, style and types (FILES=... for some); make format"
	echo "make install    install varsel.h, libvarsel.a and varsel.pc (PREFIX, DESTDIR)"
	echo "make rock       pack a source rock of the last commit"

setup:
	if ! dpkg-query -W -f '$${db:Status-Status}\n' $(PACKAGES) 2>&1 | grep -qvx installed; then exit 0; fi; \
	command -v apt-get >/dev/null || { echo "Install your system's equivalents of: $(PACKAGES)"; exit 1; }; \
	sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$sudo apt-get update -qq && \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES)

demo: all
	$(RUN_LUA) examples/hald.lua

test: all
	$(RUN_LUA) $(BUSTED) $(SPEC)

# Names the package behind a missing header, which the compiler's own message does not.
HEADERS = lua.h:liblua5.4-dev lapacke.h:liblapacke-dev cblas.h:libopenblas-dev csv.h:libcsv-dev \
	Random123/philox.h:librandom123-dev xxhash.h:libxxhash-dev
$(BUILD)/headers-found: | $(SETUP_FIRST)
	for pair in $(HEADERS); do \
		$(CC) $(LUA_CFLAGS) $(CPPFLAGS) -include $${pair%:*} -E -x c /dev/null >/dev/null || { \
		echo "varsel needs $${pair%:*}: install the package $${pair#*:} (Debian's name), or run 'make setup'" >&2; \
		exit 1; }; \
	done
	mkdir -p $(@D) && touch $@

$(OBJECTS) $(BUILD)/sources.c: | $(SETUP_FIRST) $(BUILD)/headers-found

$(BUILD)/varsel.so: $(OBJECTS)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# `q` appends: objects from different folders share names.
$(BUILD)/libvarsel.a: $(OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	$(SAY) "  compiling $<"
	mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

define ISA_RULE
$(BUILD)/%.$(1).o: %.simd.c
	$$(SAY) "  compiling $$< for $(1)"
	mkdir -p $$(@D)
	$$(CC) $$(COMPILE) $$(CFLAGS) -ffp-contract=fast -DVS_ISA=$(1) $$(ISA_FLAGS_$(1)) -MMD -MP -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call ISA_RULE,$(isa))))

# The folders are prerequisites so that removing a file counts as a change.
$(BUILD)/sources.c: csrc/binding/embed.lua $(LUA_SOURCES) $(sort $(dir $(LUA_SOURCES)))
	$(LUA) $< $(LUA_SOURCES) > $@

$(BUILD)/sources.o: $(BUILD)/sources.c csrc/binding/sources.h
	$(CC) $(COMPILE) -c -o $@ $<

install: $(BUILD)/libvarsel.a
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(PREFIX)/lib/pkgconfig'
	install -m 644 csrc/varsel.h '$(DESTDIR)$(PREFIX)/include'
	install -m 644 $< '$(DESTDIR)$(PREFIX)/lib'
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIBS)|' csrc/varsel.pc.in > $(BUILD)/varsel.pc
	install -m 644 $(BUILD)/varsel.pc '$(DESTDIR)$(PREFIX)/lib/pkgconfig'

# A source rock is a zip of the rockspec and its archive. `luarocks pack` would want an absolute URL.
rock:
	mkdir -p $(BUILD)
	git archive --prefix=varsel-$(VERSION)/ -o $(BUILD)/varsel-$(VERSION).tar.gz HEAD
	rm -f $(BUILD)/varsel-$(VERSION)-1.src.rock
	zip -qj $(BUILD)/varsel-$(VERSION)-1.src.rock rockspec/varsel-$(VERSION)-1.rockspec $(BUILD)/varsel-$(VERSION).tar.gz

# LuaRocks calls these two. The Lua source goes beside the rock's docs, for editors: the module
# holds its own copy.
rock-build: all
rock-install:
	install -d '$(ROCK_LIBDIR)' '$(ROCK_DIR)/library'
	install -m 755 $(BUILD)/varsel.so '$(ROCK_LIBDIR)'
	cp -R lua/varsel '$(ROCK_DIR)/library'

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(wildcard spec/*/*.mk .ci/*.mk)
