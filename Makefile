# `make` builds build/sheaf. docs/contributing.md describes the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
VERSION := $(shell sed -n 's/.*SHEAF_VERSION "\(.*\)"/\1/p' common/base/version.h)
export BUILD
MAKEFLAGS += --no-print-directory

MSGPACK := $(shell pkg-config --exists msgpack-c 2>/dev/null && echo msgpack-c || echo msgpack)
EMBREE := $(if $(wildcard /usr/include/embree4),4,3)
PACKAGES := OpenCL libzmq $(MSGPACK) sqlite3 libsodium libzstd zlib jansson draco libzip smartcols libmicrohttpd
# It is loaded when an image needs it, by the name of the version that is built against.
AVIF_FOLDER = $(shell pkg-config --variable=libdir libavif)
AVIF_LIBRARY = $(shell objdump -p $(AVIF_FOLDER)/libavif.so | sed -n 's/ *SONAME *//p')
# deploy/setup.sh puts it outside the checkout. An installed program has its own copy, in lib/sheaf.
OPENIMAGEIO := $(shell deploy/openimageio.sh --where)
OPENIMAGEIO_LIBS := $(wildcard $(OPENIMAGEIO)/lib/*.so.*)

# Contraction is off so that every host prepares a scene to the same bits.
COMMON_FLAGS := -I. -I$(BUILD) -D_GNU_SOURCE -DEMBREE_MAJOR=$(EMBREE) -pthread -ffp-contract=off -fopenmp-simd \
                -Wall -Wextra -Werror -Wshadow -isystem $(OPENIMAGEIO)/include \
                $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
# common/image/oiio/plugin.h says why OpenImageIO is loaded through a plugin. The search path is an RPATH,
# which also holds where a sanitizer calls dlopen for the program.
PLUGIN := $(BUILD)/libsheaf-oiio.so
PLUGIN_FOLDERS := $$ORIGIN/../lib/sheaf:$$ORIGIN
LIBS = -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lembree$(EMBREE) -lmeshoptimizer \
       -lm -pthread -Wl,--disable-new-dtags,-rpath,'$(PLUGIN_FOLDERS)' \
       $(foreach name,$(file < common/image/oiio/imports.list),-Wl,-u,$(name),--export-dynamic-symbol=$(name))

files = $(sort $(shell find $(1) -type f ! -name '.*' ! -name '*~' ! -name '*.pyc' 2>/dev/null))
sources = $(filter %.c %.cpp,$(call files,$(1)))
objects = $(patsubst %,$(BUILD)/%.o,$(1))

PROGRAM_FILES := $(filter-out common/image/oiio/%,$(call files,cli client coordinator worker common))
PLUGIN_OBJECTS := $(call objects,$(call sources,common/image/oiio))
EMBEDDED := $(sort $(call files,kernels) common/scene/material.h common/job/film_channels.h \
                   $(wildcard examples/*.glb) $(filter %.py %.txt,$(call files,python/sheaf)) \
                   $(filter-out %.c %.cpp %.h %.s %.md,$(PROGRAM_FILES)))
LIBRARY_OBJECTS := $(call objects,$(filter-out cli/main.c,$(filter %.c %.cpp %.s,$(PROGRAM_FILES))))
C_UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
CXX_UNIT_TESTS := $(patsubst %.cpp,$(BUILD)/%,$(wildcard tests/unit/test_*.cpp))
UNIT_TESTS := $(C_UNIT_TESTS) $(CXX_UNIT_TESTS)
# UNITS picks some, as in UNITS='base job'.
CHOSEN_UNIT_TESTS := $(if $(UNITS),$(UNITS:%=$(BUILD)/tests/unit/test_%),$(UNIT_TESTS))
TEST_SUPPORT := $(call objects,$(call sources,tests/unit/support tests/bench/support))
KERNEL_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kernels/*.c))
HOST_KERNELS := $(call objects,$(wildcard tests/kernels/*.cpp))
# A run of farm tests that start none of these may set it to nothing.
TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c)) $(KERNEL_PROGRAMS)
SHIMS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/farm/shims/*.c))

FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))

.PHONY: all test-programs fuzzers libraries always
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/sheaf
test-programs: $(BUILD)/sheaf $(CHOSEN_UNIT_TESTS) $(TOOLS) $(SHIMS)
fuzzers: $(FUZZERS)

libraries:
	@pkg-config --print-errors --exists $(PACKAGES) fmt libavif && ls $(OPENIMAGEIO) > /dev/null || \
	    { echo "To install what is missing: deploy/setup.sh"; false; }

$(BUILD)/sheaf: $(BUILD)/cli/main.c.o $(BUILD)/libsheaf.a
	@echo "LINK $@" && $(CXX) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/sheaf $(C_UNIT_TESTS) $(TOOLS) $(FUZZERS): | $(PLUGIN)
$(C_UNIT_TESTS) $(TOOLS) $(FUZZERS): PLUGIN_FOLDERS := $$ORIGIN/../..

$(BUILD)/common/image/formats/avif.c.o lint: COMMON_FLAGS += -DAVIF_LIBRARY='"$(AVIF_LIBRARY)"'
$(PLUGIN_OBJECTS): COMMON_FLAGS += -fPIC -fvisibility=hidden
$(PLUGIN): $(PLUGIN_OBJECTS)
	@echo "LINK $@" && $(CXX) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ $(OPENIMAGEIO_LIBS) -pthread \
	    -Wl,-rpath,'$$ORIGIN:$(OPENIMAGEIO)/lib'

$(BUILD)/libsheaf.a: $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/%.c.o: %.c | libraries
	@mkdir -p $(@D) && echo "CC $<"
	@$(CC) -std=c11 $(COMMON_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.cpp.o: %.cpp | libraries
	@mkdir -p $(@D) && echo "CXX $<"
	@$(CXX) -std=c++17 $(COMMON_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/common/base/embedded_table.s.o: common/base/embedded_table.s $(BUILD)/embedded.list $(EMBEDDED)
	@mkdir -p $(@D) && echo "AS $<" && $(AS) -I$(BUILD) -o $@ $<

# Its date moves only when a file comes or goes.
$(BUILD)/embedded.list: always
	@mkdir -p $(@D) && list=$$(printf 'embed "%s"\n' $(EMBEDDED)) && \
	    { echo "$$list" | cmp -s - $@ || echo "$$list" > $@; }

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
$(BUILD)/tests/kernels.a: $(HOST_KERNELS)
$(BUILD)/tests/support.a $(BUILD)/tests/kernels.a:
	@mkdir -p $(@D) && rm -f $@ && $(AR) qcsT $@ $^

$(KERNEL_PROGRAMS): $(BUILD)/tests/kernels.a
$(C_UNIT_TESTS) $(TOOLS): %: %.c.o $(BUILD)/tests/support.a $(BUILD)/libsheaf.a
	@$(CXX) $(CFLAGS) $(LDFLAGS) -o $@ -Wl,--start-group $^ -Wl,--end-group -lcmocka $(LIBS)

# These test the kernels, which are all headers.
$(CXX_UNIT_TESTS): %: %.cpp.o
	@$(CXX) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka

# Tests preload these, into sanitized programs too, so they are built without CFLAGS.
$(SHIMS): $(BUILD)/%.so: %.c
	@mkdir -p $(@D) && echo "CC $<"
	@$(CC) -std=c11 $(COMMON_FLAGS) -O2 -g -shared -fPIC -MMD -MP -o $@ $< -ldl

FUZZED_IMPORT := $(addprefix $(BUILD)/client/import/,gltf/% mesh/% obj/% ply/% stl/% bundle.% input.% \
                                                     scene_files.% texture_search.% zip/member_search.% \
                                                     image_% file_kind%)
$(FUZZERS): %: %.c.o $(filter $(BUILD)/common/% $(FUZZED_IMPORT),$(LIBRARY_OBJECTS))
	@$(CXX) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBS)

-include $(shell find $(addprefix $(BUILD)/,cli client common coordinator worker tests) -name '*.d' 2>/dev/null)

# ---- Commands that install what they need and then build, in a new make that sees what was installed ----

.PHONY: demo test test-asan test-tsan asan-programs tsan-programs unit lint bench bench-farm chaos test-slurm \
        test-drivers test-compilers test-intel test-kubernetes fuzz install uninstall dist deb clean

JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
# $(call prepare,groups of deploy/setup.sh,targets)
prepare = @deploy/setup.sh build $(1) && $(MAKE) $(JOBS) $(2)
PYTEST = $(PYTHON) -m pytest
# Farm tests spend much of their time waiting, and each one's workers use every core.
PROCESSES ?= 4
# Clang counts the end of an empty array, NULL + 0, as an overflow, and cannot vectorise an instrumented loop.
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
              -fno-sanitize-recover=all -Wno-pass-failed

demo:
	+$(call prepare,,all)
	@examples/demo.sh $(BUILD)/sheaf $(BUILD)/demo.png --size 800x450 --samples 32 --clamp 3 $(ARGS)

test:
	+$(call prepare,test,test-programs unit)
	$(PYTEST) --numprocesses $(PROCESSES) --dist loadfile $(ARGS)

# The same, built apart with a sanitizer. Compiled kernels are shared with the plain build.
SANITIZE_asan = address,undefined -fno-sanitize-recover=all
SANITIZE_tsan = thread
# Optimising instrumented code takes longer than the tests would gain from it.
SANITIZED = BUILD=$(BUILD)/$* CFLAGS='-O0 -g1 -fno-omit-frame-pointer -fsanitize=$(SANITIZE_$*)'

asan-programs tsan-programs: %-programs:
	+$(call prepare,test,test-programs $(SANITIZED))

test-asan test-tsan: test-%:
	@mkdir -p $(BUILD)/$* $(BUILD)/test-cache && ln -sfn ../test-cache $(BUILD)/$*/test-cache
	@$(MAKE) test $(SANITIZED)

unit: $(addsuffix .run,$(CHOSEN_UNIT_TESTS))

%.run: % always
	@POCL_CACHE_DIR="$${POCL_CACHE_DIR:-$(abspath $(BUILD))/test-cache/pocl}" \
	    LSAN_OPTIONS="suppressions=$(CURDIR)/tests/lsan.supp" TSAN_OPTIONS="suppressions=$(CURDIR)/tests/tsan.supp" \
	    $< > $<.log 2>&1 && echo "PASS $<" || { cat $<.log; false; }

lint:
	@deploy/setup.sh build test lint
	@.ci/lint $(COMMON_FLAGS)

bench:
	+$(call prepare,test bench,test-programs)
	$(PYTHON) tests/bench/bench.py $(ARGS)

bench-farm:
	+$(call prepare,test,test-programs)
	$(PYTHON) tests/bench/bench_farm.py $(ARGS)

chaos:
	+$(call prepare,test,test-programs)
	CHAOS_FAULTS=1000 $(PYTEST) tests/farm/test_chaos.py $(ARGS)

INTEL = $(abspath $(BUILD))/intel
NVIDIA = $(abspath $(BUILD))/nvidia

test-drivers: test-compilers test-intel

test-compilers:
	+$(call prepare,test drivers,test-programs)
	.ci/install-intel $(INTEL)
	.ci/install-nvidia $(NVIDIA)
	OCLOC_ROOT=$(INTEL)/ocloc NVVM_ROOT=$(NVIDIA) $(PYTEST) --numprocesses 2 tests/farm/offline_compilers.py $(ARGS)

# In one process, so that no program is compiled twice.
test-intel:
	+$(call prepare,test drivers,test-programs)
	.ci/install-intel $(INTEL)
	OCL_ICD_VENDORS=$(INTEL)/etc/OpenCL/vendors $(PYTEST) \
	    tests/farm/intel_runtime.py tests/farm/test_render_physics.py $(ARGS)

test-slurm:
	+$(call prepare,test slurm,all)
	$(PYTEST) tests/farm/slurm_cluster.py $(ARGS)

test-kubernetes:
	@deploy/setup.sh test
	$(PYTEST) tests/farm/kubernetes_api.py $(ARGS)

fuzz:
	+$(call prepare,test fuzz,fuzzers BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CFLAGS='$(FUZZ_CFLAGS)')
	$(PYTHON) tests/fuzz/run.py $(BUILD)/fuzz $(ARGS)

clean:
	rm -rf $(BUILD)

# ---- Installing and packaging ----

PACKAGE_DIR ?= $(BUILD)
TO = $(DESTDIR)$(PREFIX)
DIST = sheaf-$(VERSION)-linux-$(shell uname -m)

# Each is mode:file:place.
INSTALLED = 755:$(BUILD)/sheaf:bin/sheaf \
            $(foreach file,$(PLUGIN) $(OPENIMAGEIO_LIBS),644:$(file):lib/sheaf/$(notdir $(file))) \
            $(foreach file,$(call files,$(OPENIMAGEIO)/licences), \
                      644:$(file):share/doc/sheaf/licences/openimageio/$(notdir $(file))) \
            755:deploy/ssh/sheaf-ssh:bin/sheaf-ssh \
            755:deploy/slurm/sheaf-workers.sbatch:share/sheaf/sheaf-workers.sbatch \
            644:deploy/systemd/blender.conf:share/sheaf/blender.conf \
            644:examples/harvest.glb:share/sheaf/harvest.glb \
            644:deploy/ssh/sheaf-ssh.1:share/man/man1/sheaf-ssh.1 \
            644:$(BUILD)/sheaf.1:share/man/man1/sheaf.1 \
            644:$(BUILD)/completion.bash:share/bash-completion/completions/sheaf \
            644:$(BUILD)/completion.zsh:share/zsh/site-functions/_sheaf \
            644:deploy/systemd/sheaf.sysusers:lib/sysusers.d/sheaf.conf \
            $(foreach file,$(wildcard deploy/systemd/*.service),644:$(file):lib/systemd/system/$(notdir $(file))) \
            $(foreach file,LICENSE $(wildcard README.md) $(call files,docs),644:$(file):share/doc/sheaf/$(file))
each_installed = printf '%s\n' $(INSTALLED) | while IFS=: read -r mode file place; do $(1) || exit; done

$(BUILD)/sheaf.1: $(BUILD)/sheaf
	@$< manual > $@

$(BUILD)/completion.%: $(BUILD)/sheaf
	@$< completion $* > $@

install: $(BUILD)/sheaf.1 $(BUILD)/completion.bash $(BUILD)/completion.zsh
	@echo "INSTALL $(TO)" && $(call each_installed,install -D -m $$mode $$file "$(TO)/$$place")
	@$(if $(DESTDIR),,$(BUILD)/sheaf setup)

uninstall:
	@$(call each_installed,rm -f "$(TO)/$$place")

dist:
	+$(call prepare,dist,all)
	@rm -rf $(PACKAGE_DIR)/$(DIST) && $(MAKE) install DESTDIR=$(PACKAGE_DIR)/$(DIST) PREFIX=
	deploy/bundle.sh $(PACKAGE_DIR)/$(DIST) $(AVIF_FOLDER)/$(AVIF_LIBRARY)
	XZ_OPT="$${XZ_OPT:--T0}" tar -C $(PACKAGE_DIR) --owner=0 --group=0 -cJf $(PACKAGE_DIR)/$(DIST).tar.xz $(DIST)

deb:
	+$(call prepare,deb,all)
	@rm -rf $(PACKAGE_DIR)/deb && mkdir $(PACKAGE_DIR)/deb && cp -r deploy/debian $(PACKAGE_DIR)/deb
	@printf 'sheaf (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' $(VERSION) $(VERSION) \
	    "$$(sed -n 's/^Maintainer: //p' deploy/debian/control)" "$$(date -R)" > $(PACKAGE_DIR)/deb/debian/changelog
	cd $(PACKAGE_DIR)/deb && SOURCE="$(CURDIR)" DEB_RULES_REQUIRES_ROOT=no DEB_BUILD_OPTIONS=noautodbgsym debian/rules binary
