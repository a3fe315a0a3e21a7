# Checks on the C++, run by the top-level Makefile. The core is compiled without R's headers.

# Debian's BH has no headers of its own: it uses the system's Boost.
headers_of = $(addprefix -isystem ,$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))'))
CORE_FLAGS := -std=c++17 -Isrc -DEIGEN_DONT_PARALLELIZE -DEIGEN_DONT_VECTORIZE \
  $(call headers_of,RcppEigen) $(call headers_of,BH)
R_FLAGS := -isystem $(shell Rscript -e 'cat(R.home("include"))') $(call headers_of,Rcpp)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Werror

SOURCES := $(wildcard src/r_* src/core/*.h src/core/*/* tools/sanitize/*)
# The slowest come first.
UNITS := fit judge data exercise counts sweep family numeric impute simulate series genome
vpath %.cpp src/units tools/sanitize

.PHONY: changed changed-run format includes tidy warnings address thread clang arm windows
.SECONDARY:

format: includes
	clang-format --dry-run --Werror $(SOURCES)

includes:
	Rscript tools/check-includes.R

# The FILES alone, where a header stands for the source of its name, and a few of the driver's seeds.
# Only the units that include those files are built again.
changed: includes changed-run $(addsuffix .tidy,$(sort $(foreach file,$(FILES),\
  $(or $(wildcard $(basename $(file)).cpp),$(file)))))
	clang-format --dry-run --Werror $(FILES)

changed-run: output/address/exercise
	setarch -R $< 8

%.tidy: %
	@mkdir -p output/tidy
	@clang-tidy --quiet $< -- -x c++ $(CORE_FLAGS) $(R_FLAGS) $(WARNINGS) 2> output/tidy/$(<F).log

tidy: $(patsubst %,output/tidy/%.ok,bindings $(UNITS))

output/tidy/%.ok: %.cpp $(SOURCES) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(CORE_FLAGS) $(R_FLAGS) 2> $@.log && touch $@

# The core's warnings come from its build for the address sanitizer.
warnings: $(UNITS:%=output/address/%.o)
	$(CXX) $(CORE_FLAGS) $(R_FLAGS) $(WARNINGS) -fsyntax-only src/units/bindings.cpp

# A build of the test driver. $(1) names it, $(2) is its compiler with flags, and $(3) its linker's.
define driver
output/$(1)/%.o: %.cpp
	@mkdir -p $$(@D)
	@$(2) $$(CORE_FLAGS) -MMD -MP -pthread -c $$< -o $$@

-include $$(wildcard output/$(1)/*.d)

output/$(1)/exercise: $$(UNITS:%=output/$(1)/%.o)
	@$(2) -pthread $$^ $(3) -o $$@
endef

SANITIZE := $(CXX) -Og -g1 -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
$(eval $(call driver,address,$(SANITIZE) $(WARNINGS) -fsanitize=address -fsanitize=undefined))
$(eval $(call driver,thread,$(SANITIZE) -fsanitize=thread))

STRICT := -O2 -DNDEBUG -Wall -Wextra -Werror
$(eval $(call driver,clang,clang++ -stdlib=libc++ $(STRICT)))
$(eval $(call driver,arm,aarch64-linux-gnu-g++ $(STRICT) -Wno-psabi,-static))
$(eval $(call driver,windows,x86_64-w64-mingw32-g++-posix $(STRICT)))

clang: output/clang/exercise
	$<

# Each of these kernels must work on two doubles at a time.
ARM_KERNELS := data/marks data/listed_sums fit/step numeric/products

output/arm/kernels/%.s: src/core/%.cpp $(SOURCES)
	@mkdir -p $(@D)
	@aarch64-linux-gnu-g++ $(STRICT) -Wno-psabi $(CORE_FLAGS) -S $< -o $@

arm: output/arm/exercise $(ARM_KERNELS:%=output/arm/kernels/%.s)
	qemu-aarch64 $<
	@for kernel in $(ARM_KERNELS); do printf "$$kernel: vector additions and multiply-adds: "; \
	  grep -cE '(fml[as]|fadd)\s+v[0-9]+[.]2d' output/arm/kernels/$$kernel.s || exit; done

windows: output/windows/exercise

# The sanitizers' fixed memory maps clash with a recent kernel's address randomisation.
address thread: %: output/%/exercise
	setarch -R $< $(SEEDS_$*)

# A race shows on any input that reaches it, and this sanitizer is several times as slow.
SEEDS_thread := 14
