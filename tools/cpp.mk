# Checks on the C++, run by the top-level Makefile. The core is compiled without R's headers.

# Debian's BH has no headers of its own: it uses the system's Boost.
headers_of = $(addprefix -isystem ,$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))'))
CORE_FLAGS := -std=c++17 -Isrc -DEIGEN_DONT_PARALLELIZE $(call headers_of,RcppEigen) \
  $(call headers_of,BH)
R_FLAGS := -isystem $(shell Rscript -e 'cat(R.home("include"))') $(call headers_of,Rcpp)

CORE := $(wildcard src/core/*/*.cpp)
BINDINGS := $(wildcard src/r_*.cpp)
HARNESS := tools/sanitize/exercise.cpp
HEADERS := $(wildcard src/*.h src/core/*.h src/core/*/*.h)
flags_for = $(CORE_FLAGS) $(if $(filter $(BINDINGS),$(1)),$(R_FLAGS))

.PHONY: format tidy warnings address thread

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

SANITIZE := -O1 -g1 -pthread -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all

# $(1) names the build, and $(2) lists its sanitizers.
define sanitized
output/$(1)/%.o: %.cpp $$(HEADERS)
	@mkdir -p $$(@D)
	@$$(CXX) $$(CORE_FLAGS) $$(SANITIZE) -fsanitize=$(2) -c $$< -o $$@

output/$(1)/exercise: $$(patsubst %.cpp,output/$(1)/%.o,$$(CORE) $$(HARNESS))
	@$$(CXX) $$(SANITIZE) -fsanitize=$(2) $$^ -o $$@
endef

comma := ,
$(eval $(call sanitized,address,address$(comma)undefined))
$(eval $(call sanitized,thread,thread))

# The sanitizers' fixed memory maps clash with a recent kernel's address randomisation.
address thread: %: output/%/exercise
	setarch -R $<
