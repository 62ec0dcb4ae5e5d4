# `make help` lists the targets.

N =
LENGTH =
CONFIG = configs/fanout.ini
PROFILE =
RESULTS = results/latest
HOST_CODE =
export N LENGTH CONFIG PROFILE RESULTS HOST_CODE CC
# The names of the variables on make's command line, for scripts/sweep.sh.
GIVEN = $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),'$(subst ',,$(name))'))

BUILD = build
CFLAGS ?= -O2 -g
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
MAKEFLAGS += --no-print-directory -j$(shell nproc)

WARNINGS = -Wall -Wextra $(if $(CI),-Werror)
HOST_FLAGS = -std=c11 -D_GNU_SOURCE -Isrc -Ikernels -I$(BUILD) $(WARNINGS) -DTOOLKIT_MAJOR=$(or $(TOOLKIT_MAJOR),13)
# NVRTC and CUPTI are loaded when needed: from LD_LIBRARY_PATH, or else from these folders.
RUN_PATH = $(addprefix -Wl$(comma)-rpath$(comma),$(TOOLKIT_FOLDERS) /usr/local/cuda/lib64 /usr/local/cuda/extras/CUPTI/lib64)
# The static library where there is one, so that the program can be copied to another machine.
library = $(or $(filter /%,$(shell $(CC) -print-file-name=lib$(1).a)),-l$(1))
# libarchive would bring in Nettle to decrypt zip files. It is given no password, so never comes to that.
NO_DECRYPTION = -Wl,--defsym=__archive_cryptor=main,--defsym=__archive_hmac=main
# Debian 13's static elfutils uses eu_tsearch and does not hold it, so the shared one is taken there.
STATIC_ELFUTILS = $(call library,dw) $(call library,elf)
IS_INCOMPLETE = $(shell nm $(STATIC_ELFUTILS) 2>/dev/null | \
                  awk '/ U eu_tsearch$$/ { used = 1 } / T eu_tsearch$$/ { held = 1 } END { if (used && !held) print 1 }')
ELFUTILS = $(if $(IS_INCOMPLETE),-ldw -lelf,$(STATIC_ELFUTILS))
LIBRARIES = $(RUN_PATH) $(NO_DECRYPTION) $(call library,inih) $(call library,jansson) $(ELFUTILS) \
            $(foreach name,archive sqlite3 z lzma bz2 zstd,$(call library,$(name))) -lstdc++ -lm -ldl -pthread
comma = ,

CORE = $(filter-out src/experiment/cuda/% src/recording/cupti/% src/experiment/measure/no_%,$(wildcard src/*/*.c src/*/*/*.c))
objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(2))

TOOLKIT := $(if $(NVCC),$(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'))
LEFT_OUT = $(if $(TOOLKIT),,nvcc was not found$(comma) so this build can predict but not measure or trace.)
ifneq ($(filter 8.% 9.% 10.% 11.%,$(TOOLKIT)),)
override NVCC =
LEFT_OUT = CUDA $(TOOLKIT) can only predict: measuring and tracing need 12.0, and the loop's WHILE graphs 12.4.
else ifneq ($(filter 12.0 12.1 12.2 12.3,$(TOOLKIT)),)
LEFT_OUT = CUDA $(TOOLKIT) builds everything but the loop's controls while and unrolled, which need 12.4.
endif

ifneq ($(NVCC),)
# nvcc knows where its toolkit is, wherever that was installed.
toolkit = $(shell $(NVCC) --dryrun -x cu /dev/null 2>&1 | sed -n 's/^.. $(1)= *//p' | tr -d '"')
TOOLKIT_MAJOR := $(basename $(TOOLKIT))
CUPTI_HOME := $(wildcard $(call toolkit,TOP)/extras/CUPTI)
TOOLKIT_INCLUDES := $(patsubst -I%,%,$(call toolkit,INCLUDES)) $(addsuffix /include,$(CUPTI_HOME))
TOOLKIT_FOLDERS := $(patsubst -L%,%,$(filter-out %/stubs,$(call toolkit,LIBRARIES))) $(addsuffix /lib64,$(CUPTI_HOME))
CUDA_INCLUDES = $(addprefix -isystem ,$(TOOLKIT_INCLUDES))
CUDA_LIBRARIES = $(addprefix -L,$(TOOLKIT_FOLDERS)) -lcudart_static -ldl -lrt
# Native code, because the device's timer is unspecified under JIT. Code for x.0 also runs on x.1 and
# up, except on Jetson boards. Any other GPU compiles the PTX of the oldest or the newest target.
ALL_ARCHS := $(filter $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code)),60 62 70 72 75 80 86 87 89 90 100 101 110 120)
ifeq ($(filter-out run predict plot,$(or $(MAKECMDGOALS),all)),)
# To run here needs only the GPUs that are present. Targets that are built already stay.
arch_for = $(or $(filter $(subst .,,$(1)),$(ALL_ARCHS)),$(basename $(1))0)
PRESENT := $(foreach gpu,$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null),$(call arch_for,$(gpu)))
ARCHS ?= $(filter $(PRESENT) $(BUILT_ARCHS),$(ALL_ARCHS))
BUILT_ARCHS := $(file <$(BUILD)/archs)
endif
ARCHS ?= $(ALL_ARCHS)
GENCODE := $(foreach arch,$(ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
           $(foreach arch,$(sort $(firstword $(ALL_ARCHS)) $(lastword $(ARCHS))),-gencode arch=compute_$(arch),code=compute_$(arch))
# With more than 32 registers a thread, an SM could not fill with threads.
KERNEL_FLAGS = -O2 -maxrregcount=32 $(GENCODE) -Wno-deprecated-gpu-targets \
               $(addprefix -Xcompiler ,$(WARNINGS) -fno-exceptions -fno-threadsafe-statics)
BACKEND = $(wildcard src/experiment/cuda/*.c)
KERNELS = $(call objects,obj,$(wildcard kernels/*.cu))
else
BACKEND = src/experiment/measure/no_cuda.c
endif

RECORDER = $(filter-out %/embedded.c %/injection.c,$(wildcard src/recording/cupti/*.c))
INJECTION = $(BUILD)/libstreamlab-trace.so
HAS_CUPTI = $(wildcard $(addsuffix /cupti.h,$(TOOLKIT_INCLUDES) $(if $(NVCC),/usr/include)))
BACKEND += $(if $(HAS_CUPTI),$(RECORDER) src/recording/cupti/embedded.c,src/experiment/measure/no_cupti.c $(if $(NVCC),src/recording/cupti/record_file.c))

# What `make deps` does, for some groups of packages.
need = scripts/deps.sh $(1)

.PHONY: all run predict plot deps clean help build-deps
.DELETE_ON_ERROR:

all: $(BUILD)/streamlab ## build build/streamlab

run: $(BUILD)/streamlab ## measure, then draw: make run [N=1..16] [LENGTH=1ms] [CONFIG=FILE] [HOST_CODE=1] [key=value ...]
	@$(call need,plot) || true
	@if $< --has-gpu; then scripts/sweep.sh $< run $(GIVEN); else \
	    echo "This machine has no NVIDIA GPU, so streamlab can only predict." >&2; \
	    scripts/sweep.sh $< predict $(GIVEN); fi

predict: $(BUILD)/streamlab ## the same from the model, whatever the machine has: [PROFILE=h200]
	@$(call need,plot) || true
	@scripts/sweep.sh $< predict $(GIVEN)

plot: $(BUILD)/streamlab ## draw the latest results again, or those in RESULTS=DIR
	@$(call need,plot)
	@scripts/sweep.sh $< report $(GIVEN)

deps: ## install the missing packages with apt
	@$(call need,build plot test)

clean: ## remove what was built; results stay
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile packaging/install.mk tests/tests.mk | \
	    awk '{ at = index($$0, ":"); printf "  %-9s %s\n", substr($$0, 1, at - 1), substr($$0, at + 1) }'

build-deps:
	@$(call need,build)

# These files change only with what they hold, so that what depends on that is built again.
remember = mkdir -p $(@D) && (echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@)
$(BUILD)/backend: build-deps
	@$(call remember,$(NVCC) $(TOOLKIT) $(BACKEND))
$(BUILD)/archs: build-deps
	@$(call remember,$(ARCHS))

$(BUILD)/streamlab: $(call objects,obj,src/main.c $(CORE) $(BACKEND)) $(KERNELS) $(BUILD)/backend
	@echo "  link $@"
	@$(if $(LEFT_OUT),echo "$(LEFT_OUT)" >&2)
	@$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) $(CUDA_LIBRARIES) $(LIBRARIES)

$(BUILD)/obj/%.c.o: %.c $(BUILD)/backend
	@mkdir -p $(@D)
	@$(CC) $(HOST_FLAGS) $(CUDA_INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cu.o: %.cu $(wildcard kernels/*.h kernels/*.cuh) $(BUILD)/backend $(BUILD)/archs
	@mkdir -p $(@D)
	@echo "  nvcc $<"
	@$(NVCC) $(KERNEL_FLAGS) -c $< -o $@

INJECTED = $(RECORDER) $(addprefix src/base/,alloc.c error.c file.c ids.c library.c names.c printable.c text.c units.c) \
           $(wildcard $(addprefix src/recording/,cupti/*.h evidence/* python/* *.h) src/base/*.h) \
           src/recording/native_stacks.c src/recording/record_log.c $(BUILD)/backend
LINK_INJECTED = $(CC) $(HOST_FLAGS) $(CUDA_INCLUDES) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -fPIC -fvisibility=hidden \
                -flto -ffunction-sections -Wl,--gc-sections,-z,nodelete,-z,defs -s -o $@ $(filter %.c,$^) $(RUN_PATH) -ldl -pthread

$(INJECTION): src/recording/cupti/injection.c $(INJECTED)
	@$(LINK_INJECTED)

# That library, the scripts and the profiles are built into the program.
HOST_FLAGS += -DINJECTION_LIBRARY='"$(INJECTION)"'
$(call objects,obj,src/recording/cupti/embedded.c) $(call objects,checked,src/recording/cupti/embedded.c): $(INJECTION)
EMBEDDERS = $(shell grep -l "^EMBED" $(CORE))
$(call objects,obj,$(EMBEDDERS)) $(call objects,checked,$(EMBEDDERS)): kernels/standard.cuh kernels/host_call.cuh kernels/core_probe.h $(wildcard kernels/export/* plots/* configs/*.ini configs/devices/*)

# The folder's own time changes when a recipe is deleted.
$(BUILD)/recipes.inc: scripts/recipes.awk recipes $(sort $(wildcard recipes/*.diff))
	@mkdir -p $(@D)
	@awk -f $< $(filter %.diff,$^) > $@
$(foreach kind,obj checked fuzzed,$(call objects,$(kind),src/explain/fixes/recipes.c)) tidy/src/explain/fixes/recipes.c: $(BUILD)/recipes.inc

include packaging/install.mk tests/tests.mk
-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d $(BUILD)/*/*/*/*/*.d)
