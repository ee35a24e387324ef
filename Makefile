# Builds the module into $(BUILD). `make help` lists the targets; VERBOSE=1 shows the commands.

LUA ?= lua5.4
# pkg-config's name for that Lua.
LUA_PACKAGE ?= lua5.4
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
LIBFLAG ?= -shared
LUA_CFLAGS ?= $(shell pkg-config --cflags $(LUA_PACKAGE))
LUA_LIBS ?= $(shell pkg-config --libs $(LUA_PACKAGE))
LIBS ?= -llapacke -lopenblas -lcsv -lpthread -lm
BUSTED ?= /usr/bin/busted

VERSION := $(subst ",,$(lastword $(file < lua/varsel/version.lua)))
PACKAGES = gcc libc6-dev pkg-config lua5.4 liblua5.4-dev liblapacke-dev libopenblas-dev libcsv-dev \
	librandom123-dev libxxhash-dev lua-busted luarocks

# As in LuaRocks, NAME_DIR is a library's prefix, and NAME_INCDIR and NAME_LIBDIR are its folders.
# The system's folders, which LuaRocks gives when told nothing, are left to the compiler, to search last.
SYSTEM_FOLDERS = $(foreach prefix,/usr /usr/local,$(prefix)/include $(prefix)/lib $(prefix)/lib64)
LINKED = LAPACKE OPENBLAS CSV
INCLUDED = $(LINKED) RANDOM123 XXHASH
folder = $(or $($(1)_$(2)),$(if $($(1)_DIR),$($(1)_DIR)/$(3)))
quoted = $(if $(filter-out $(SYSTEM_FOLDERS),$(2)),$(1)'$(2)')
includes = $(foreach name,$(INCLUDED),$(call quoted,$(1),$(call folder,$(name),INCDIR,include)))
libraries = $(foreach name,$(LINKED),$(call quoted,$(1),$(call folder,$(name),LIBDIR,lib)) \
	$(call quoted,$(1),$(if $($(name)_DIR),$($(name)_DIR)/lib64)))
RUN_PATH = -Wl,-rpath,
SEARCH = $(strip $(LUA_CFLAGS) $(call includes,-isystem) $(CPPFLAGS))
LINK = $(strip $(call libraries,-L) $(call libraries,$(RUN_PATH)) $(LIBS))

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = -std=c11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -fno-math-errno -pthread -Icsrc $(SEARCH) \
	$(if $(BASELINE_ONLY),-DVS_BASELINE_ONLY) $(WARNINGS)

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

FIND_MODULE = $(foreach version,5_4 5_5,LUA_CPATH_$(version)='$(abspath $(BUILD))/?.so;;')
RUN_LUA = $(FIND_MODULE) $(LUA)
# The interpreter that the build itself runs, which differs from LUA in a cross build.
BUILD_LUA ?= $(LUA)
SAY = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)
SETUP_FIRST = $(filter setup,$(MAKECMDGOALS))

# The commands that newcomers and LuaRocks run use every core, unless given their own -j.
ifneq ($(filter setup rock-build,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

.PHONY: all help setup demo test install clean
.DELETE_ON_ERROR:
$(VERBOSE).SILENT:

all: $(BUILD)/varsel.so

help:
	echo "make setup      install what the build needs, on Debian 12"
	echo "make demo       analyse the Hald cement data"
	echo "make test       run the specs (SPEC=spec/data for some)"
	echo "make test-host  run the C programs that embed varsel"
	echo "make test-docs  check the manual's code, links and reference; make test-examples"
	echo "make test-lua55 run the specs and the C programs on Lua 5.5"
	echo "make test-arm   build for aarch64, and run the numerical specs under QEMU"
	echo "make sanitize   run the specs and the C programs under the sanitizers"
	echo "make fuzz       fuzz the parsers"
	echo "make bench      run the benchmarks (BENCH=csv for one)"
	echo "make lint       check format, style and types (FILES=... for some); make format"
	echo "make install    install varsel.h, libvarsel.a and varsel.pc (PREFIX, DESTDIR)"
	echo "make rock       pack a source rock of the last commit (URL=... for another repository's)"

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
	for folder in $(call includes,); do \
		[ -d "$$folder" ] || { echo "varsel was told to look for headers in $$folder: no such folder" >&2; exit 1; }; \
	done
	for pair in $(HEADERS); do \
		$(CC) $(SEARCH) -include $${pair%:*} -E -x c /dev/null >/dev/null || { \
		echo "varsel needs $${pair%:*}: install the package $${pair#*:} (Debian's name), or run 'make setup'" >&2; \
		exit 1; }; \
	done
	mkdir -p $(@D) && touch $@

$(OBJECTS) $(BUILD)/sources.c: | $(SETUP_FIRST) $(BUILD)/headers-found

$(BUILD)/varsel.so: $(OBJECTS)
	$(CC) $(LIBFLAG) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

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
	$(BUILD_LUA) $< $(LUA_SOURCES) > $@

$(BUILD)/sources.o: $(BUILD)/sources.c csrc/binding/sources.h
	$(CC) $(COMPILE) -c -o $@ $<

install: $(BUILD)/libvarsel.a
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(PREFIX)/lib/pkgconfig'
	install -m 644 csrc/varsel.h '$(DESTDIR)$(PREFIX)/include'
	install -m 644 $< '$(DESTDIR)$(PREFIX)/lib'
	sed "s|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@LUA@|$(LUA_PACKAGE)|; s|@LIBS@|$(LINK)|" \
		csrc/varsel.pc.in > $(BUILD)/varsel.pc
	install -m 644 $(BUILD)/varsel.pc '$(DESTDIR)$(PREFIX)/lib/pkgconfig'

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(wildcard rockspec/*.mk spec/*/*.mk .ci/*.mk)
