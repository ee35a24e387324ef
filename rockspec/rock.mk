# Packing varsel for LuaRocks, and the two targets that LuaRocks calls.

ROCKSPEC = varsel-$(VERSION)-1.rockspec
ROCK_BUILD = $(BUILD)/rock

# The repository to pack, in any form that `git clone` takes. LuaRocks knows a git URL by its scheme, and
# its scheme for files hands the rest to git as it stands, which serves for paths and for user@host:path.
URL = $(CURDIR)
WHOLE_URL = $(if $(wildcard $(URL)/.),$(abspath $(URL)),$(URL))
ROCK_URL = $(if $(filter http://% https://% file://%,$(URL)),git+,$(if $(filter git://% git+%,$(URL)),,git+file://))$(WHOLE_URL)

.PHONY: rock rockspec rock-build rock-install

rockspec:
	mkdir -p $(BUILD)
	URL="$(ROCK_URL)" awk '/^source = / { $$0 = "source = { url = [[" ENVIRON["URL"] "]] }" } 1' \
		rockspec/$(ROCKSPEC) > $(BUILD)/$(ROCKSPEC)

rock: rockspec
	cd $(BUILD) && luarocks pack $(ROCKSPEC)

# From nothing, since the last build may have been for another Lua or other libraries.
rock-build:
	rm -rf $(ROCK_BUILD)
	$(MAKE) --no-print-directory BUILD=$(ROCK_BUILD) \
		$(foreach name,CPPFLAGS LDFLAGS LIBS,$(if $(ROCK_$(name)),$(name)="$$ROCK_$(name)"))

# The Lua source goes beside the rock's docs, for editors: the module holds its own copy.
rock-install:
	install -d '$(ROCK_LIBDIR)' '$(ROCK_DIR)/library'
	install -m 755 $(ROCK_BUILD)/varsel.so '$(ROCK_LIBDIR)'
	cp -R lua/varsel '$(ROCK_DIR)/library'
