# make            builds both programs in build/bin
# make install    PREFIX/lib/nvcc-shim is the front door; only nvcc-shim goes into PREFIX/bin
# make test       gets real toolkits and PyTorch once, without root, then runs the tests
# make lint, test-fast, test-matrix, test-real, test-packages, schedules, fuzz, bench: see docs/development.md

PREFIX ?= /usr/local
BUILD ?= build
# Holds the libraries that the system lacks.
LIBRARIES ?= $(BUILD)/libraries
CFLAGS ?= -Os
PKG_CONFIG ?= pkg-config
VERSION := $(shell cat VERSION)

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers
OWN_FLAGS := -std=c11 -D_GNU_SOURCE -I. -DSHIM_VERSION='"$(VERSION)"' $(WARNINGS) \
	-isystem $(LIBRARIES)/include $(shell $(PKG_CONFIG) --cflags inih jansson 2>/dev/null)
CORE_LIBS = -L$(LIBRARIES)/lib -linih -lbsd
CLI_LIBS = $(CORE_LIBS) -ljansson -lmd

# Static programs start faster and run anywhere, but not every system ships static libraries.
STATIC ?= $(shell echo 'int main(void){return 0;}' | \
	$(CC) -x c - -static $(LDFLAGS) $(CLI_LIBS) -o /dev/null 2>/dev/null && echo -static)

CLI_SOURCES := $(wildcard shim/check/*.c shim/cli/*.c shim/doctor/*.c shim/fetch/*.c shim/install/*.c)
CORE_SOURCES := $(filter-out $(CLI_SOURCES),$(wildcard config/*.c shim/*/*.c))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
CORE := $(call objects,$(CORE_SOURCES))
CLI := $(call objects,$(CLI_SOURCES))
PROGRAMS = $(BUILD)/bin/nvcc $(BUILD)/bin/nvcc-shim
LINK = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) $(STATIC) -o $@ $^
CURES := $(sort $(wildcard cures/*/cure.ini))
# The include directories of all cures are installed as one.
CURE_HEADERS := $(shell find cures/*/include -type f 2>/dev/null | sed 's,^cures/[^/]*/include,cures,')

all: $(PROGRAMS) $(addprefix $(BUILD)/,$(CURE_HEADERS))

.SECONDEXPANSION:
$(addprefix $(BUILD)/,$(CURE_HEADERS)): $(BUILD)/cures/%: $$(wildcard cures/*/include/$$*)
	install -D -m 644 $< $@

$(BUILD)/cures.ini: $(CURES) cures
	@mkdir -p $(@D)
	for file in $(CURES); do name=$${file#cures/}; printf '\n[]\nname = %s\n' $${name%/*}; \
		cat $$file || exit; done >$@.new
	mv $@.new $@

$(BUILD)/bin/nvcc: $(BUILD)/shim/nvcc.o $(CORE)
	$(LINK) $(CORE_LIBS)

$(BUILD)/bin/nvcc-shim: $(CLI) $(CORE)
	$(LINK) $(CLI_LIBS)

$(LIBRARIES)/ready: libraries.sh
	sh libraries.sh $(@D)
	touch $@

$(BUILD)/%.o: %.c VERSION | $(LIBRARIES)/ready
	@mkdir -p $(@D)
	$(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# `nvcc-shim enable` writes the very files that the wheel holds.
$(BUILD)/shim/cli/enable.o: python/nvcc_shim.pth python/nvcc_shim.start
$(BUILD)/shim/install/python_files.o: $(wildcard python/nvcc_shim/*.py python/nvcc_shim/boot/*.py)
$(BUILD)/shim/cure/table.o: $(BUILD)/cures.ini
$(BUILD)/shim/cure/table.o: OWN_FLAGS += -DCURES_FILE='"$(BUILD)/cures.ini"'
$(BUILD)/shim/doctor/compile.o: $(wildcard shim/doctor/sample/*)
$(BUILD)/shim/fetch/conda.o: python/conda_client.py

# The folders reach the shell as variables, so any character may stand in them.
DOOR ?= $(DESTDIR)$(PREFIX)/lib/nvcc-shim
SHARE ?= $(DESTDIR)$(PREFIX)/share
export DOOR SHARE DESTDIR PREFIX

install: install-door
	mkdir -p "$$DESTDIR$$PREFIX/bin"
	ln -sfn ../lib/nvcc-shim/bin/nvcc-shim "$$DESTDIR$$PREFIX/bin/nvcc-shim"

# A build may be running the old release. So each file moves into place whole, headers come before
# the programs that name them, and an unchanged header keeps its date, which dependency files watch.
install-door: all
	mkdir -p "$$DOOR/bin"
	for name in include lib64 nvvm; do ln -sfn view/$$name "$$DOOR/$$name" || exit; done
	ln -sfn ../view/bin/nvlink "$$DOOR/bin/nvlink"
	for file in $(CURE_HEADERS) bin/nvcc bin/nvcc-shim; do \
		case $$file in bin/*) mode=755 ;; *) mode=644 ;; esac; \
		cmp -s $(BUILD)/$$file "$$DOOR/$$file" || { \
			install -D -m $$mode $(BUILD)/$$file "$$DOOR/$$file.new" && \
			mv -f "$$DOOR/$$file.new" "$$DOOR/$$file"; } || exit; done
	install -D -m 644 docs/man/nvcc-shim.1 "$$SHARE/man/man1/nvcc-shim.1"
	install -D -m 644 docs/man/nvccrc.5 "$$SHARE/man/man5/nvccrc.5"
	mkdir -p "$$SHARE/bash-completion/completions" "$$SHARE/zsh/site-functions" \
		"$$SHARE/fish/vendor_completions.d"
	$(BUILD)/bin/nvcc-shim completion bash >"$$SHARE/bash-completion/completions/nvcc-shim"
	$(BUILD)/bin/nvcc-shim completion zsh >"$$SHARE/zsh/site-functions/_nvcc-shim"
	$(BUILD)/bin/nvcc-shim completion fish >"$$SHARE/fish/vendor_completions.d/nvcc-shim.fish"

clean:
	rm -rf $(BUILD)

.PHONY: all install install-door clean
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
-include tests/tests.mk
