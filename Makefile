# The everyday commands. CMake does the building; scripts/ does the rest.

# A preset of CMakePresets.json: default, asan or tsan.
PRESET ?= default
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
# A compiler needs about 1 GB, and Ninja's default would start two more than there are cores.
JOBS ?= $(shell nproc)

BUILD := $(if $(filter default,$(PRESET)),build,build-$(PRESET))
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)
CXX_FILES = $(shell find agents bench hsdis src tests -name '*.cpp' -o -name '*.h' -o -name '*.c')

.PHONY: all configure test demo bench runtimes lint format clean
.NOTPARALLEL:

all: configure
	$(COMPILE) --target vmscope

configure:
	@scripts/packages.sh check build
	cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_FLAGS) >/dev/null

install-%:
	@scripts/packages.sh install build $*

test: install-test configure
	$(COMPILE)
	ctest --preset $(PRESET) $(CTEST_FLAGS)

demo: install-build all
	javac --release 8 -g -Xlint:-options -d $(BUILD)/examples examples/shop/*.java
	$(BUILD)/bin/vmscope record -o $(BUILD)/demo.vmscope -- java -cp $(BUILD)/examples shop.Shop 5
	$(BUILD)/bin/vmscope report $(BUILD)/demo.vmscope
	$(BUILD)/bin/vmscope report $(BUILD)/demo.vmscope -o $(BUILD)/demo.html

bench: install-test configure
	$(COMPILE) --target vmscope vmscope-bench
	$(BUILD)/bin/vmscope-bench $(BENCH_FLAGS)

runtimes:
	@scripts/runtimes.sh

lint: install-lint configure
	@clang-format --dry-run --Werror $(CXX_FILES)
	npm --prefix web run --silent lint
	scripts/tidy.sh $(BUILD) $(JOBS)

format: install-lint
	@clang-format -i $(CXX_FILES)

clean:
	rm -rf build build-asan build-tsan web/node_modules
