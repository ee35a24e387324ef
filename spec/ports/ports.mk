# varsel on Lua 5.5 and on ARM. Each target takes SPEC, as `make test` does.

SPEC_FILES = $(sort $(shell find $(or $(SPEC),$(1)) -name '*_spec.lua'))
# luassert is written in Lua alone, so Debian's copy for 5.4 serves every interpreter.
LUASSERT_PATH ?= /usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua

.PHONY: test-plain lua55 test-lua55 lint-lua55 test-arm test-neon test-neon-here

# The specs without busted, whose C modules Debian builds only for its own interpreters.
test-plain: all
	$(foreach version,5_4 5_5,LUA_PATH_$(version)='./?.lua;./?/init.lua;$(LUASSERT_PATH)') \
		$(RUN_LUA) spec/ports/runner.lua $(call SPEC_FILES,spec)

# Debian 12 has no Lua 5.5. Unless LUA55 is the prefix of one, it comes from conda-forge.
LUA55 ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/varsel/lua5.5
WITH_LUA55 = $(MAKE) --no-print-directory BUILD=$(BUILD)/lua5.5 LOCALES=$(LOCALES) LUA=$(LUA55)/bin/lua \
	LUA_CFLAGS=-I$(LUA55)/include LUA_LIBS='-L$(LUA55)/lib -Wl,-rpath,$(LUA55)/lib -llua'

$(LUA55)/bin/lua:
	micromamba create -q -y -p $(LUA55) -c conda-forge lua=5.5 luarocks=3.13 >&2

lua55: $(LUA55)/bin/lua
	echo $(LUA55)

test-lua55: lint-lua55
	+$(WITH_LUA55) test-plain test-host

# Names each line that only 5.4 compiles, such as an assignment to a loop's variable.
lint-lua55: $(LUA55)/bin/lua
	status=0; for file in $(filter %.lua,$(FILES)); do $(LUA55)/bin/luac -p $$file || status=1; done; exit $$status

ARM = $(abspath $(BUILD))/aarch64
ARM_TOOLS = gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
ARM_PACKAGES = lua5.4 liblua5.4-dev liblapacke-dev libopenblas-pthread-dev libcsv-dev
ARM_SPECS = spec/math spec/prior spec/search spec/posterior spec/data spec/storage/version1_spec.lua
ARM_INCLUDE = $(ARM)/root/usr/include
ARM_LIB = $(ARM)/root/usr/lib/aarch64-linux-gnu
WITH_ARM = $(MAKE) --no-print-directory BUILD=$(ARM) CC=aarch64-linux-gnu-gcc BUILD_LUA=$(LUA) LUA=$(ARM)/lua \
	LDFLAGS=--sysroot=$(ARM)/root LUA_CFLAGS='-I$(ARM_INCLUDE)/lua5.4 -I$(ARM_INCLUDE)/aarch64-linux-gnu' \
	$(foreach name,LAPACKE CSV,$(name)_INCDIR=$(ARM_INCLUDE) $(name)_LIBDIR=$(ARM_LIB)) \
	OPENBLAS_INCDIR=$(ARM_INCLUDE)/aarch64-linux-gnu/openblas-pthread OPENBLAS_LIBDIR=$(ARM_LIB)/openblas-pthread

# The interpreter goes by the script's name, so that the specs can start it again.
$(ARM)/lua:
	$(MAKE) --no-print-directory setup PACKAGES='$(ARM_TOOLS)'
	spec/ports/arm-root $(ARM)/root $(ARM_PACKAGES)
	printf '#!/bin/sh\nexec qemu-aarch64 -0 "$$0" -L %s -E LD_LIBRARY_PATH=%s %s "$$@"\n' \
		$(ARM)/root $(ARM_LIB)/openblas-pthread $(ARM)/root/usr/bin/lua5.4 > $@
	chmod +x $@

test-arm: test-neon
	+$(WITH_ARM) test-plain SPEC='$(or $(SPEC),$(ARM_SPECS))'

test-neon: $(ARM)/lua
	+$(WITH_ARM) test-neon-here

test-neon-here: $(BUILD)/spec/ports/neon.o
	aarch64-linux-gnu-objdump -d $< | awk -f spec/ports/neon.awk
