# Checks on the C++, run by the top-level Makefile. The core is compiled without R's headers.

# Debian's BH has no headers of its own: it uses the system's Boost.
headers_of = $(addprefix -isystem ,$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))'))
CORE_FLAGS := -std=c++17 -Isrc -DEIGEN_DONT_PARALLELIZE $(call headers_of,RcppEigen) \
  $(call headers_of,BH)
R_FLAGS := -isystem $(shell Rscript -e 'cat(R.home("include"))') $(call headers_of,Rcpp)

CORE := $(wildcard src/core/*/*.cpp)
BINDINGS := $(wildcard src/r_*.cpp)
HARNESS := tools/sanitize/exercise.cpp
HEADERS := $(wildcard src/*.h src/core/*.h src/core/*/*.h tools/sanitize/*.h)
flags_for = $(CORE_FLAGS) $(if $(filter $(BINDINGS),$(1)),$(R_FLAGS))

.PHONY: format tidy warnings address thread clang arm windows

format:
	clang-format --dry-run --Werror $(CORE) $(BINDINGS) $(HARNESS) $(HEADERS)

tidy: $(patsubst %.cpp,output/tidy/%.ok,$(CORE) $(BINDINGS) $(HARNESS))

output/tidy/%.ok: %.cpp $(HEADERS) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(call flags_for,$<) 2> $@.log && touch $@

warnings: $(patsubst %.cpp,output/warnings/%.o,$(CORE) $(BINDINGS))

output/warnings/%.o: %.cpp $(HEADERS)
	@mkdir -p $(@D)
	@$(CXX) $(call flags_for,$<) -Wall -Wextra -Wpedantic -Wshadow -Werror -c $< -o $@

# A build of the test driver. $(1) names it, $(2) is its compiler with flags, and $(3) its linker's.
define driver
output/$(1)/%.o: %.cpp $$(HEADERS)
	@mkdir -p $$(@D)
	@$(2) $$(CORE_FLAGS) -pthread -c $$< -o $$@

output/$(1)/exercise: $$(patsubst %.cpp,output/$(1)/%.o,$$(CORE) $$(HARNESS))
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

arm: output/arm/exercise
	qemu-aarch64 $<
	@for kernel in $(ARM_KERNELS); do printf "$$kernel: vector additions and multiply-adds: "; \
	  aarch64-linux-gnu-objdump -d output/arm/src/core/$$kernel.o \
	  | grep -cE '(fml[as]|fadd)\s+v[0-9]+[.]2d' || exit; done

windows: output/windows/exercise

# The sanitizers' fixed memory maps clash with a recent kernel's address randomisation.
address thread: %: output/%/exercise
	setarch -R $<
