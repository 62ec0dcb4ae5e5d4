# Installing and packing. The Makefile includes this. Paths reach the shell as variables, so they
# may hold spaces.

PREFIX ?= /usr/local
# sh and zsh leave the tilde in PREFIX=~/.local as it is.
with_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(subst <start>~,,<start>$(1)),$(1))
override PREFIX := $(call with_home,$(PREFIX))
override DESTDIR := $(call with_home,$(DESTDIR))
export PREFIX DESTDIR
ROOT = $$DESTDIR$$PREFIX
VERSION = $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' src/base/version.h)
export ARCHIVE ?= streamlab-$(VERSION).tar.gz
# Each keeps its path, so that the example config finds its kernel and the manual its pictures.
SHARED = README.md SKILL.md LICENSE $(wildcard configs/*.ini configs/devices/* kernels/examples/* docs/*.md docs/*.json docs/*.py docs/images/*)

.PHONY: install uninstall dist stripped wheel portable-wheel test-portable deb

CUDA_LICENCE = $(if $(NVCC),$(firstword $(wildcard $(addprefix $(call toolkit,TOP)/,EULA.txt LICENSE dist-info/nvidia_cuda_runtime*/licenses/*))))
$(BUILD)/NOTICES: $(BUILD)/streamlab packaging/notices.sh packaging/notices.txt
	@packaging/notices.sh $(filter %.a,$(LIBRARIES)) $(CUDA_LICENCE) >$@

install: $(BUILD)/streamlab $(BUILD)/NOTICES ## install the program, its man page, completion and examples: [PREFIX=/usr/local] [DESTDIR=]
	@install -D $< "$(ROOT)/bin/streamlab"
	@install -D -m 644 packaging/streamlab.1 "$(ROOT)/share/man/man1/streamlab.1"
	@install -D -m 644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/streamlab"
	@for file in $(SHARED); do install -D -m 644 $$file "$(ROOT)/share/streamlab/$$file" || exit; done
	@install -m 644 $(BUILD)/NOTICES "$(ROOT)/share/streamlab/NOTICES"
	@echo "Installed $(ROOT)/bin/streamlab. Its examples and manual are in $(ROOT)/share/streamlab."

uninstall: ## remove what install put there
	@rm -f "$(ROOT)/bin/streamlab" "$(ROOT)/share/man/man1/streamlab.1" "$(ROOT)/share/bash-completion/completions/streamlab"
	@for file in $(SHARED) NOTICES; do rm -f "$(ROOT)/share/streamlab/$$file" || exit; done
	@[ ! -d "$(ROOT)/share/streamlab" ] || find "$(ROOT)/share/streamlab" -type d -empty -delete

dist: ## pack the source as streamlab-VERSION.tar.gz
	@tar --create --gzip --file "$$ARCHIVE" --transform 's,^,streamlab-$(VERSION)/,' \
	    --owner=0 --group=0 --sort=name --exclude=__pycache__ Makefile pyproject.toml README.md SKILL.md CHANGELOG.md LICENSE .ci .clang-format \
	    .clang-tidy .eslintrc.json .gitignore configs docs kernels packaging plots recipes scripts src tests
	@echo "$$ARCHIVE"

# For packaging/wheel_hook.py.
stripped: $(BUILD)/streamlab $(BUILD)/NOTICES
	@install -D -s $< $(BUILD)/stripped/streamlab

WHEELS = dist
wheel: $(BUILD)/streamlab ## build a wheel for pip in dist/
	@STREAMLAB_BUILD=$(BUILD) python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(WHEELS) .
	@ls $(WHEELS)/streamlab_cuda-$(VERSION)-*.whl

# The compiler, headers and static libraries are the usual ones. Only the linker sees glibc 2.28, and
# a libstdc++ that runs on it, so whatever needs a later glibc fails to link.
OLD_SYSTEM = $(BUILD)/glibc-2.28
SYSROOT = $(OLD_SYSTEM)/x86_64-conda-linux-gnu/sysroot
OLD_LINK = -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -L$(OLD_SYSTEM)/lib \
           -Wl,--sysroot=$(SYSROOT),-rpath-link=$(SYSROOT)/lib64,--wrap=posix_spawnp
from_conda = micromamba create -q -y -p $(abspath $(1)) --override-channels -c conda-forge $(2)

$(OLD_SYSTEM)/lib/libstdc++.so.6:
	@$(call from_conda,$(OLD_SYSTEM),sysroot_linux-64=2.28 libstdcxx)

$(BUILD)/streamlab: $(call objects,obj,$(GLIBC_EXTRAS))
$(INJECTION): $(GLIBC_EXTRAS)
portable-wheel: $(OLD_SYSTEM)/lib/libstdc++.so.6 ## the same for glibc 2.28 and later, as in RHEL 8, in dist/portable/; needs micromamba
	@$(MAKE) wheel BUILD=$(BUILD)/portable WHEELS=dist/portable GLIBC_EXTRAS=packaging/old_glibc.c LDFLAGS='$(LDFLAGS) $(OLD_LINK)'

$(BUILD)/auditor/bin/auditwheel:
	@$(call from_conda,$(BUILD)/auditor,python=3.12 pip auditwheel)

test-portable: portable-wheel $(BUILD)/NOTICES $(BUILD)/auditor/bin/auditwheel ## install that wheel and run it under glibc 2.28; needs micromamba
	@$(call need,plot)
	@tests/run.sh tests/portable.sh

deb: $(BUILD)/streamlab ## build a Debian package in dist/
	@rm -rf $(BUILD)/deb
	@umask 022 && $(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr >/dev/null && packaging/deb.sh $(BUILD)/deb $(VERSION) dist
