# `make help` lists the targets.

N =
LENGTH =
CONFIG = configs/fanout.ini
PROFILE =
RESULTS = results/latest
export N LENGTH CONFIG PROFILE RESULTS CC
SWEEP = "$$CONFIG" $${N:+"streams=$$N"} $${LENGTH:+"length=$$LENGTH"} $${PROFILE:+"--profile=$$PROFILE"}

BUILD = build
CFLAGS ?= -O2 -g
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
MAKEFLAGS += --no-print-directory -j$(shell nproc)

WARNINGS = -Wall -Wextra $(if $(CI),-Werror)
HOST_FLAGS = -std=c11 -D_GNU_SOURCE -Isrc -Ikernels $(WARNINGS) -DTOOLKIT_MAJOR=$(or $(TOOLKIT_MAJOR),13)
# NVRTC and CUPTI are loaded when needed: from LD_LIBRARY_PATH, or else from these folders.
RUN_PATH = $(addprefix -Wl$(comma)-rpath$(comma),$(TOOLKIT_FOLDERS) /usr/local/cuda/lib64 /usr/local/cuda/extras/CUPTI/lib64)
LIBRARIES = $(RUN_PATH) -Wl,-Bstatic -linih -ljansson -Wl,-Bdynamic -lstdc++ -lm -ldl -pthread
comma = ,

CORE = $(filter-out src/cuda/% src/cupti/% src/gpu/no_%,$(wildcard src/*/*.c))
objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(2))

ifneq ($(NVCC),)
# nvcc knows where its toolkit is, wherever that was installed.
toolkit = $(shell $(NVCC) --dryrun -x cu /dev/null 2>&1 | sed -n 's/^.. $(1)= *//p' | tr -d '"')
TOOLKIT_MAJOR := $(shell $(NVCC) --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
CUPTI_HOME := $(wildcard $(call toolkit,TOP)/extras/CUPTI)
TOOLKIT_INCLUDES := $(patsubst -I%,%,$(call toolkit,INCLUDES)) $(addsuffix /include,$(CUPTI_HOME))
TOOLKIT_FOLDERS := $(patsubst -L%,%,$(filter-out %/stubs,$(call toolkit,LIBRARIES))) $(addsuffix /lib64,$(CUPTI_HOME))
CUDA_INCLUDES = $(addprefix -isystem ,$(TOOLKIT_INCLUDES))
CUDA_LIBRARIES = $(addprefix -L,$(TOOLKIT_FOLDERS)) -lcudart_static -ldl -lrt
# Native code, because the device's timer is unspecified under JIT. Newer GPUs get PTX.
ARCHS ?= $(filter $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code)),60 70 75 80 86 89 90 100 120)
GENCODE := $(foreach arch,$(ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
           -gencode arch=compute_$(lastword $(ARCHS)),code=compute_$(lastword $(ARCHS))
# With more than 32 registers a thread, an SM could not fill with threads.
KERNEL_FLAGS = -O2 -maxrregcount=32 $(GENCODE) -Wno-deprecated-gpu-targets \
               $(addprefix -Xcompiler ,$(WARNINGS) -fno-exceptions -fno-threadsafe-statics)
BACKEND = $(wildcard src/cuda/*.c)
KERNELS = $(call objects,obj,$(wildcard kernels/*.cu))
else
BACKEND = src/gpu/no_cuda.c
endif

RECORDER = src/cupti/recorder.c src/cupti/translate.c
INJECTION = $(BUILD)/libstreamlab-trace.so
HAS_CUPTI = $(wildcard $(addsuffix /cupti.h,$(TOOLKIT_INCLUDES) $(if $(NVCC),/usr/include)))
BACKEND += $(if $(HAS_CUPTI),$(RECORDER) src/cupti/embedded.c,src/gpu/no_cupti.c)

# What `make deps` does, for some groups of packages.
need = scripts/deps.sh $(1)

.PHONY: all run predict plot deps clean help build-deps
.DELETE_ON_ERROR:

all: $(BUILD)/streamlab ## build build/streamlab

run: $(BUILD)/streamlab ## measure, then draw: make run [N=1..16] [LENGTH=1ms] [CONFIG=FILE]
	@$(call need,plot) || true
	@if $< --has-gpu; then $< run $(SWEEP); else \
	    echo "This machine has no NVIDIA GPU, so these figures are predicted, not measured." >&2; \
	    $< predict $(SWEEP); fi

predict: $(BUILD)/streamlab ## the same from the model, whatever the machine has: [PROFILE=h200]
	@$(call need,plot) || true
	@$< predict $(SWEEP)

plot: $(BUILD)/streamlab ## draw the latest results again, or those in RESULTS=DIR
	@$(call need,plot)
	@$< report "$$RESULTS"

deps: ## install the missing packages with apt
	@$(call need,build plot test)

clean: ## remove what was built; results stay
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile packaging/install.mk tests/tests.mk | \
	    awk '{ at = index($$0, ":"); printf "  %-9s %s\n", substr($$0, 1, at - 1), substr($$0, at + 1) }'

build-deps:
	@$(call need,build)

# Changes when nvcc or CUPTI comes or goes, so that the program is linked again.
$(BUILD)/backend: build-deps
	@mkdir -p $(@D)
	@echo '$(NVCC) $(BACKEND)' | cmp -s - $@ || echo '$(NVCC) $(BACKEND)' > $@

$(BUILD)/streamlab: $(call objects,obj,src/main.c $(CORE) $(BACKEND)) $(KERNELS) $(BUILD)/backend
	@echo "  link $@$(if $(NVCC),, (without CUDA: nvcc was not found))"
	@$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) $(CUDA_LIBRARIES) $(LIBRARIES)

$(BUILD)/obj/%.c.o: %.c | build-deps
	@mkdir -p $(@D)
	@$(CC) $(HOST_FLAGS) $(CUDA_INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cu.o: %.cu $(wildcard kernels/*.h kernels/*.cuh) | build-deps
	@mkdir -p $(@D)
	@echo "  nvcc $<"
	@$(NVCC) $(KERNEL_FLAGS) -c $< -o $@

$(INJECTION): src/cupti/injection.c $(RECORDER) $(addprefix src/base/,alloc.c error.c library.c names.c text.c) \
              $(wildcard src/cupti/*.h src/base/*.h) | build-deps
	@mkdir -p $(@D)
	@$(CC) $(HOST_FLAGS) $(CUDA_INCLUDES) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -fPIC -fvisibility=hidden \
	    -ffunction-sections -Wl,--gc-sections,-z,nodelete -s -o $@ $(filter %.c,$^) $(RUN_PATH) -ldl -pthread

# That library, the scripts and the profiles are built into the program.
HOST_FLAGS += -DINJECTION_LIBRARY='"$(INJECTION)"'
$(call objects,obj,src/cupti/embedded.c) $(call objects,checked,src/cupti/embedded.c): $(INJECTION)
EMBEDDERS = $(shell grep -l "^EMBED" $(CORE))
$(call objects,obj,$(EMBEDDERS)) $(call objects,checked,$(EMBEDDERS)): kernels/standard.cuh $(wildcard plots/* configs/devices/*)

include packaging/install.mk tests/tests.mk
-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
