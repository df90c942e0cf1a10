# Installing, and the two kinds of release. The paths reach install.sh as variables, never as words
# of a command line.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/^\#define GPUFAST_VERSION "\(.*\)"/\1/p' include/gpufast.h)
INSTALLER = packaging/install.sh

.PHONY: install uninstall dist release FORCE
install uninstall $(BUILD)/bin_to_lib.h: export PREFIX := $(PREFIX)
install uninstall $(BUILD)/bin_to_lib.h: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)

# How the command finds the library from its own folder, so that an installed tree can be moved.
$(BUILD)/bin_to_lib.h: FORCE
	@mkdir -p $(@D)
	@line=$$($(INSTALLER) header) && { echo "$$line" | cmp -s - $@ || echo "$$line" >$@; }

install: all
	$(INSTALLER) install $(BUILD) $(VERSION)

uninstall:
	$(INSTALLER) uninstall $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gpufast-$(VERSION)/ -o $(BUILD)/gpufast-$(VERSION).tar.gz HEAD

# Any compiler, with an old glibc's headers and libraries. Goals in RELEASE_GOALS, such as install.
SYSROOT ?= build/tools/glibc/$(ARCH)-conda-linux-gnu/sysroot
RELEASE_GOALS ?= all
release:
	@test -d $(SYSROOT) || { echo "no glibc 2.17 in $(SYSROOT): run scripts/setup.sh release," \
	    "or set SYSROOT" >&2; exit 1; }
	$(MAKE) BUILD=$(BUILD)/release JANSSON_CFLAGS='-idirafter /usr/include' \
	    JANSSON_LIBS=-l:libjansson.a CC='$(CC) --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64' \
	    $(RELEASE_GOALS)
