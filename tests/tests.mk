# Tests, lint and the benchmark. The Makefile includes this.

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
STATIC_SANITIZERS = $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
SUPPORT = tests/support/points.c
TESTING = $(SUPPORT) tests/support/testing.c
PROGRAMS = $(if $(NVCC),$(BUILD)/pitfalls $(BUILD)/long_job)
LINK_CHECKED = $(CC) $(SANITIZERS) $(STATIC_SANITIZERS) $(LDFLAGS) -o $@ $(filter %.o,$^)
# CUDA maps memory where AddressSanitizer would keep a gap.
RUN_GPU_TESTS = ASAN_OPTIONS=protect_shadow_gap=0 $(BUILD)/gpu-tests && tests/run.sh tests/gpu/*.sh

.PHONY: test golden test-page test-wheel test-pythons test-gpu sanitize fuzz bench lint test-deps fuzz-deps lint-deps

test: $(BUILD)/libcuda-fake.so $(BUILD)/unit-tests $(BUILD)/streamlab-fake $(BUILD)/gpu-tests $(BUILD)/streamlab $(PROGRAMS) ## run every test; those that need a GPU skip without one
	@$(call need,plot)
	@scripts/circles.sh $(call objects,obj,$(CORE) $(BACKEND))
	@$(BUILD)/unit-tests
	@tests/run.sh tests/cli/*.sh
	@tests/golden.sh $(BUILD)/streamlab
	@$(MAKE) test-wheel
	@$(MAKE) test-page
	@$(RUN_GPU_TESTS)

golden: $(BUILD)/streamlab | test-deps ## show what a change alters in the reports of all the committed recordings: make golden [ACCEPT=1]
	@tests/golden.sh $< $(if $(ACCEPT),--accept)

# Debian has no ruff, and the wheel must be installed somewhere to be tested.
PYTHON_TOOLS = $(BUILD)/python/bin
$(PYTHON_TOOLS)/playwright: | test-deps
	@$(call need,python)
	@python3 -m venv $(BUILD)/python
	@$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check hatchling==1.33.0 mypy==2.5.0 playwright==1.66.1 pytest==9.2.0 ruff==0.17.8

test-wheel: $(BUILD)/streamlab $(PYTHON_TOOLS)/playwright
	@$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check --no-build-isolation --force-reinstall .
	@$(PYTHON_TOOLS)/python -B -m pytest -q -p no:cacheprovider packaging/python/tests tests/manual

test-page: $(BUILD)/streamlab $(PYTHON_TOOLS)/playwright ## click and type in a recording's page, in headless Chromium
	@$(call need,browser)
	@$(PYTHON_TOOLS)/python -B -m pytest -q -p no:cacheprovider tests/page

test-gpu: $(BUILD)/gpu-tests $(BUILD)/streamlab $(PROGRAMS) ## run the tests that need a GPU
	@$(RUN_GPU_TESTS)

sanitize: $(BUILD)/streamlab ## run compute-sanitizer's memcheck and racecheck
	@tests/sanitize.sh

FUZZERS = $(patsubst tests/fuzz/%.c,$(BUILD)/fuzz/%,$(wildcard tests/fuzz/*.c))
fuzz: $(FUZZERS) $(BUILD)/streamlab ## fuzz the config, steps, results, recording and profile readers: make fuzz [FUZZ_TIME=30], in seconds each
	@tests/fuzz/run.sh $(BUILD)/fuzz $(or $(FUZZ_TIME),30)

GPU_PARTS = $(filter-out explain ranks export what-if thresholds,$(PARTS))
BENCHES_GPU = $(or $(GPU_PARTS),$(if $(PARTS),,all))
bench: $(BUILD)/streamlab $(if $(and $(NVCC),$(BENCHES_GPU)),$(PROGRAMS) $(BUILD)/bench $(BUILD)/libcupti-alone.so) ## measure the speed targets: make bench [PARTS=overhead]
	@$(if $(filter explain,$(or $(PARTS),explain)),tests/bench/explain.py $(BUILD)/streamlab $(BUILD)/bench-results)
	@$(if $(filter ranks,$(or $(PARTS),ranks)),python3 -B tests/bench/ranks.py $(BUILD)/streamlab $(BUILD)/bench-results)
	@$(if $(filter thresholds,$(PARTS)),$(MAKE) $(SCALED)/streamlab && tests/bench/thresholds.py run $(SCALED)/streamlab)
	@$(if $(BENCHES_GPU),$(if $(NVCC),$(BUILD)/bench $(GPU_PARTS),echo "the rest of make bench needs nvcc and a GPU" >&2; exit 3))
	@$(if $(filter what-if,$(or $(PARTS),what-if)),$(MAKE) $(BUILD)/changes && \
	    tests/bench/what_if.py $(BUILD)/streamlab $(BUILD)/bench-results/$$$$-what-if $(BUILD)/changes)
	@$(if $(filter export,$(or $(PARTS),export)),NVCC='$(NVCC)' tests/bench/export.sh all $(BUILD)/streamlab $(BUILD)/exports)

# A build whose thresholds can be scaled from the environment.
SCALED = $(BUILD)/scaled
$(SCALED)/streamlab: $(BUILD)/streamlab tests/bench/thresholds.py
	@mkdir -p $(SCALED)/plan && tests/bench/thresholds.py header > $(SCALED)/plan/thresholds.h
	@$(MAKE) BUILD=$(SCALED)/build NVCC= CPPFLAGS='-iquote $(SCALED) -include base/units.h -w' $(SCALED)/build/streamlab
	@cp $(SCALED)/build/streamlab $@

test-deps: build-deps
	@$(call need,test)

$(BUILD)/checked/%.c.o: %.c $(BUILD)/backend | test-deps
	@mkdir -p $(@D)
	@$(CC) $(HOST_FLAGS) -Itests $(CUDA_INCLUDES) $(CPPFLAGS) -O1 -g $(SANITIZERS) -MMD -MP -c $< -o $@

$(BUILD)/obj/tests/%.c.o: HOST_FLAGS += -Itests

# The tests also write archives, for which the static libarchive needs yet more libraries.
$(BUILD)/unit-tests: $(call objects,checked,$(CORE) $(TESTING) tests/support/fake_gpu.c $(wildcard tests/unit/*.c))
	@$(LINK_CHECKED) -lcmocka -larchive $(LIBRARIES)

$(BUILD)/streamlab-fake: $(call objects,checked,src/main.c $(CORE) $(SUPPORT) tests/support/fake_gpu.c)
	@$(LINK_CHECKED) $(LIBRARIES)

$(BUILD)/libcuda-fake.so: tests/support/fake_cuda.c $(filter-out $(filter-out %/stacks.c %/record_file.c,$(RECORDER)),$(INJECTED))
	@$(LINK_INJECTED) -Itests

# PYTHONS is a list of interpreters, which tests/cli/host.sh tries in turn.
PYTHON_VERSIONS = 3.9 3.10 3.11 3.12 3.13 3.14 3.15
test-pythons: $(BUILD)/libcuda-fake.so $(BUILD)/streamlab-fake ## test the stacks of each Python, from conda-forge; needs micromamba
	@for version in $(PYTHON_VERSIONS); do [ -d $(BUILD)/pythons/$$version ] || \
	    micromamba create -q -y -p $(abspath $(BUILD))/pythons/$$version -c conda-forge python=$$version || exit; done
	@scripts/python_layouts.sh $(addprefix $(BUILD)/pythons/,$(PYTHON_VERSIONS)) | diff - src/recording/python/layouts.h
	@PYTHONS='$(PYTHON_VERSIONS:%=$(abspath $(BUILD))/pythons/%/bin/python3)' ONLY=python tests/run.sh tests/cli/host.sh

GPU_TESTS = $(if $(NVCC),$(filter-out %/no_cuda.c,$(wildcard tests/gpu/*.c)),tests/gpu/no_cuda.c)
$(BUILD)/gpu-tests: $(call objects,checked,$(CORE) $(BACKEND) $(TESTING) $(GPU_TESTS)) $(KERNELS) $(BUILD)/backend
	@$(LINK_CHECKED) -Wl,--wrap=cudaLaunchKernel,--wrap=cudaStreamQuery -lcmocka $(CUDA_LIBRARIES) $(LIBRARIES)

$(BUILD)/obj/tests/%.cu.o: tests/%.cu tests/support/must.cuh kernels/core_probe.h
	@mkdir -p $(@D)
	@echo "  nvcc $<"
	@$(NVCC) -O2 -g -Xcompiler -fdebug-prefix-map=$(CURDIR)=. $(GENCODE) -Wno-deprecated-gpu-targets $(addprefix -Xcompiler ,$(WARNINGS)) -c $< -o $@

$(BUILD)/pitfalls: $(call objects,obj,tests/programs/pitfalls.cu tests/programs/module.cu)
	@$(CXX) $(LDFLAGS) -o $@ $^ $(CUDA_LIBRARIES) -pthread

$(BUILD)/changes $(BUILD)/long_job: $(BUILD)/%: $(call objects,obj,tests/programs/%.cu)
	@$(CXX) $(LDFLAGS) -o $@ $^ $(CUDA_LIBRARIES) -pthread

$(BUILD)/bench: $(call objects,obj,$(CORE) $(BACKEND) $(SUPPORT) $(wildcard tests/bench/*.c tests/bench/*.cu)) $(KERNELS)
	@$(CXX) $(LDFLAGS) -o $@ $^ $(CUDA_LIBRARIES) $(LIBRARIES)

$(BUILD)/libcupti-alone.so: tests/bench/cupti_alone/injection.c $(INJECTED)
	@$(LINK_INJECTED)

fuzz-deps: build-deps
	@$(call need,fuzz)

# An empty list ends at NULL + 0. Both compilers define that, but clang's pointer check reports it.
$(BUILD)/fuzzed/%.c.o: %.c | fuzz-deps
	@mkdir -p $(@D)
	@clang $(HOST_FLAGS) -Itests -O1 -g $(SANITIZERS) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZERS): $(BUILD)/fuzz/%: $(call objects,fuzzed,tests/fuzz/%.c $(CORE) src/experiment/measure/no_cuda.c src/experiment/measure/no_cupti.c)
	@mkdir -p $(@D)
	@clang $(SANITIZERS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

SOURCES = $(shell find src kernels tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
NEEDS_CUDA = src/experiment/cuda/% $(filter-out %/no_cuda.c,$(wildcard tests/gpu/*.c)) %.cu
# clang-tidy cannot parse Thrust, CUB or the tensor cores' header, and cuBLAS need not be installed.
USES_LIBRARIES = $(addprefix tests/programs/known/,track_stepper.cu tensor_chain.cu) \
                 tests/programs/project/project.cu kernels/examples/layer.cu kernels/examples/cublas.cu
TIDIED = $(filter-out $(USES_LIBRARIES) $(if $(NVCC),,$(NEEDS_CUDA)) $(if $(HAS_CUPTI),,src/recording/cupti/%),$(filter %.c %.cu,$(SOURCES)))

lint: $(addprefix tidy/,$(TIDIED)) $(PYTHON_TOOLS)/playwright ## run clang-format, clang-tidy, shellcheck, ESLint, ruff and mypy, and check that includes point one way
	@scripts/layers.sh
	@clang-format --dry-run --Werror $(SOURCES)
	@shellcheck .ci/run packaging/completion.bash $(shell find packaging scripts tests -name '*.sh')
	@NODE_PATH=/usr/share/nodejs eslint --format unix plots # where Debian keeps its modules, which another node does not know
	@rm -rf $(BUILD)/recipes && tests/recipes.py write $(BUILD)/recipes
	@clang-format --dry-run --Werror $(BUILD)/recipes/*.cu*
	@$(PYTHON_TOOLS)/ruff check --quiet --no-cache . $(BUILD)/recipes/*.py
	@$(PYTHON_TOOLS)/mypy --no-error-summary
	@echo "lint is clean$(if $(NVCC),, (clang-tidy left out the CUDA code: nvcc was not found))"

lint-deps: test-deps
	@$(call need,lint)

tidy/%.c: lint-deps
	@clang-tidy --quiet $*.c -- $(HOST_FLAGS) -Itests $(CUDA_INCLUDES) -fno-caret-diagnostics

tidy/%.cu: lint-deps
	@clang-tidy --quiet $*.cu -- -x cuda --cuda-host-only -nocudainc -nocudalib -Wno-unknown-cuda-version -std=c++17 \
	    -include tests/support/tidy.cuh $(WARNINGS) $(CUDA_INCLUDES) -fno-caret-diagnostics
