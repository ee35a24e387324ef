# `make lint` checks every source file; `make lint FILES="a.c b.lua"` checks those. The tools are
# installed by .ci/run.

FILES ?= $(wildcard $(shell git ls-files -co --exclude-standard '*.[ch]' '*.cpp' '*.lua' '*.rockspec'))
LUALS ?= $(firstword $(shell command -v lua-language-server) $(wildcard /opt/luals/bin/lua-language-server) \
	lua-language-server)

C_FILES = $(filter %.c %.h %.cpp,$(FILES))
LUA_FILES = $(filter %.lua %.rockspec,$(FILES))

.PHONY: format lint lint-format lint-tidy lint-lua lint-types

format:
	$(if $(C_FILES),clang-format -i $(C_FILES))

lint:
	$(MAKE) --no-print-directory --keep-going lint-format lint-lua $(if $(filter %.lua,$(FILES)),lint-lua55) \
		lint-types lint-tidy

lint-format:
	$(if $(C_FILES),clang-format --dry-run --Werror --ferror-limit=1 $(C_FILES))

lint-lua:
	$(if $(LUA_FILES),luacheck --quiet --no-color $(LUA_FILES))

# Types cross files, so this always reads all of lua/.
lint-types:
	$(if $(filter lua/%,$(FILES)),.ci/check-types '$(LUALS)' '$(abspath $(BUILD))/types')

lint-tidy:
	$(if $(filter %.c,$(FILES)),$(MAKE) --no-print-directory --keep-going $(addprefix tidy/,$(filter %.c,$(FILES))))

# The analyser's default of 225,000 steps for each function goes mostly on the loops of kernels.
ANALYSER_STEPS ?= 20000

tidy/%:
	report=$$(clang-tidy --quiet $* -- $(COMPILE) -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS) 2>&1) \
		|| { echo "$$report"; exit 1; }
