# Installing, and the two kinds of release. The paths reach install.sh as variables, never as words
# of a command line.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/^\#define GPUFAST_VERSION "\(.*\)"/\1/p' include/gpufast.h)
INSTALLER = packaging/install.sh

.PHONY: install uninstall dist release packages version FORCE
version:
	@echo $(VERSION)
install uninstall $(BUILD)/bin_to_lib.h: export PREFIX := $(PREFIX)
install uninstall $(BUILD)/bin_to_lib.h: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)
install: export RELOCATABLE := $(RELOCATABLE)

# How the command finds the library from its own folder, so that an installed tree can be moved.
$(BUILD)/bin_to_lib.h: FORCE
	@mkdir -p $(@D)
	@line=$$($(INSTALLER) header) && { echo "$$line" | cmp -s - $@ || echo "$$line" >$@; }

# A cross build cannot run its own command, and names another.
COMPLETER ?= $(COMMAND)
$(BUILD)/completion.%: $(COMPLETER)
	$< completions $* >$@

install: all $(BUILD)/completion.bash $(BUILD)/completion.zsh
	$(INSTALLER) install $(BUILD) $(VERSION)

uninstall:
	$(INSTALLER) uninstall $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gpufast-$(VERSION)/ -o $(BUILD)/gpufast-$(VERSION).tar.gz HEAD

# Any compiler, with an old glibc's headers and libraries. Goals in RELEASE_GOALS, such as install.
RELEASE ?= $(BUILD)/release
RELEASE_JANSSON ?= -l:libjansson.a
SYSROOT ?= build/tools/glibc/$(ARCH)-conda-linux-gnu/sysroot
RELEASE_GOALS ?= all
release:
	@test -d $(SYSROOT) || { echo "no glibc 2.17 in $(SYSROOT): run scripts/setup.sh release," \
	    "or set SYSROOT" >&2; exit 1; }
	$(MAKE) BUILD=$(RELEASE) JANSSON_CFLAGS='-idirafter /usr/include' \
	    JANSSON_LIBS=$(RELEASE_JANSSON) CC='$(CC) --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64' \
	    $(RELEASE_GOALS)

# The release build as tarballs, wheels and recipes. On x86-64 it also cross-builds for aarch64.
PACKAGES := $(abspath $(BUILD))/packages
TREE = release RELEASE_GOALS=install RELOCATABLE=yes PREFIX=/opt/gpufast
packages:
	rm -rf $(PACKAGES)
	$(MAKE) $(TREE) DESTDIR=$(PACKAGES)/$(ARCH)
ifeq ($(ARCH),x86_64)
	$(MAKE) $(TREE) DESTDIR=$(PACKAGES)/aarch64 CC=aarch64-linux-gnu-gcc RELEASE=$(RELEASE)-aarch64 \
	    COMPLETER=$(RELEASE)/gpufast RELEASE_JANSSON=build/tools/jansson/usr/lib/aarch64-linux-gnu/libjansson.a
endif
	packaging/packages.sh $(PACKAGES) $(VERSION) $(sort $(ARCH) aarch64)
