# Checks on the C++, run by the top-level Makefile. The core is compiled without R's headers.

# Debian's BH has no headers of its own: it uses the system's Boost.
headers_of = $(addprefix -isystem ,$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))'))
CORE_FLAGS := -std=c++17 -Isrc -Itools/sanitize -DEIGEN_DONT_PARALLELIZE \
  $(call headers_of,RcppEigen) $(call headers_of,BH)
R_FLAGS := -isystem $(shell Rscript -e 'cat(R.home("include"))') $(call headers_of,Rcpp)

CORE := $(wildcard src/core/*/*.cpp)
BINDINGS := $(wildcard src/r_*.cpp)
HARNESS := tools/sanitize/exercise.cpp
HEADERS := $(wildcard src/*.h src/core/*.h src/core/*/*.h tools/sanitize/*.h)

# Most of a file's cost is Eigen's, so each folder's files are joined and checked as one unit.
FOLDERS := $(notdir $(patsubst %/,%,$(sort $(dir $(CORE)))))
flags_for = $(CORE_FLAGS) $(if $(filter bindings,$(1)),$(R_FLAGS))
join_files = mkdir -p $(@D) && awk 'FNR == 1 { print "\#line 1 \"" FILENAME "\"" } 1' $^ > $@

.PHONY: format tidy warnings address thread clang arm windows
.SECONDARY:
.SECONDEXPANSION:

output/units/%.cpp: $$(wildcard src/core/$$*/*.cpp)
	@$(join_files)

output/units/bindings.cpp: $(BINDINGS)
	@$(join_files)

output/units/harness.cpp: $(HARNESS)
	@$(join_files)

format:
	clang-format --dry-run --Werror $(CORE) $(BINDINGS) $(HARNESS) $(HEADERS)

tidy: $(patsubst %,output/tidy/%.ok,$(FOLDERS) bindings harness)

output/tidy/%.ok: output/units/%.cpp $(HEADERS) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(call flags_for,$*) 2> $@.log && touch $@

warnings: $(patsubst %,output/warnings/%.o,$(FOLDERS) bindings)

output/warnings/%.o: output/units/%.cpp $(HEADERS)
	@mkdir -p $(@D)
	@$(CXX) $(call flags_for,$*) -Wall -Wextra -Wpedantic -Wshadow -Werror -c $< -o $@

# A build of the test driver. $(1) names it, $(2) is its compiler with flags, and $(3) its linker's.
define driver
output/$(1)/%.o: output/units/%.cpp $$(HEADERS)
	@mkdir -p $$(@D)
	@$(2) $$(CORE_FLAGS) -pthread -c $$< -o $$@

output/$(1)/exercise: $$(patsubst %,output/$(1)/%.o,$$(FOLDERS) harness)
	@$(2) -pthread $$^ $(3) -o $$@
endef

SANITIZE := $(CXX) -O1 -g1 -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
$(eval $(call driver,address,$(SANITIZE) -fsanitize=address -fsanitize=undefined))
$(eval $(call driver,thread,$(SANITIZE) -fsanitize=thread))

STRICT := -O2 -DNDEBUG -Wall -Wextra -Werror
$(eval $(call driver,clang,clang++ -stdlib=libc++ $(STRICT)))
$(eval $(call driver,arm,aarch64-linux-gnu-g++ $(STRICT) -Wno-psabi,-static))
$(eval $(call driver,windows,x86_64-w64-mingw32-g++-posix $(STRICT)))

clang: output/clang/exercise
	$<

# Each of these kernels must work on two doubles at a time.
ARM_KERNELS := data/tiles data/dense_layout data/listed_sums fit/step numeric/products

output/arm/kernels/%.s: src/core/%.cpp $(HEADERS)
	@mkdir -p $(@D)
	@aarch64-linux-gnu-g++ $(STRICT) -Wno-psabi $(CORE_FLAGS) -S $< -o $@

arm: output/arm/exercise $(ARM_KERNELS:%=output/arm/kernels/%.s)
	qemu-aarch64 $<
	@for kernel in $(ARM_KERNELS); do printf "$$kernel: vector additions and multiply-adds: "; \
	  grep -cE '(fml[as]|fadd)\s+v[0-9]+[.]2d' output/arm/kernels/$$kernel.s || exit; done

windows: output/windows/exercise

# The sanitizers' fixed memory maps clash with a recent kernel's address randomisation.
address thread: %: output/%/exercise
	setarch -R $<
