# `make demo`, `make bench`, `make docs` and the `make test` targets first install what they need.

TARBALL := hetpca_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz
# Inside `make test`, the stages share its two jobs.
CPP = $(MAKE) -s $(if $(findstring jobserver,$(MAKEFLAGS)),,-j2) -k -f tools/cpp.mk
CHECK_DIR ?= output/check
COMPILE_ONCE = MAKEFLAGS=-j2 R_MAKEVARS_USER=$(CURDIR)/tools/cache.mk \
  CCACHE_DIR=$(CURDIR)/output/ccache CCACHE_NOHASHDIR=1
CURRENT_R ?= $(HOME)/.cache/hetpca/current-r

export TZ := UTC

.PHONY: demo test test-changed test-quick test-browser browser browser-checked bench docs install lint-r \
  lint-cpp sanitize check-cpp-files check check-platforms check-current-r check-git-install clean

demo: needs-demo install
	@Rscript tools/demo.R output/demo

test: needs-test
	@Rscript tools/run-stages.R

# A stage of `make test`, which leaves a mark if it passes.
stage-%:
	@$(MAKE) -s $* && touch output/passed/$*

stage-browser-checked: stage-check

# Only what differs from the last commit, or from the commit BASE.
test-changed: needs-test
	@Rscript tools/check-changed.R $(BASE)

check-cpp-files:
	+$(CPP) changed

# The tests alone. `make test-quick ONLY=plan` runs the files whose names match.
test-quick: needs-check install
	NOT_CRAN=true Rscript -e 'testthat::test_local(filter = "$(ONLY)", load_package = "installed")'

# The explorer and the report in Chromium. Screenshots go to output/browser.
test-browser: needs-test install browser

# After `make check`, on the package that it installed.
browser-checked:
	R_LIBS=$(CURDIR)/$(CHECK_DIR)/hetpca.Rcheck $(MAKE) browser

browser:
	Rscript -e 'testthat::test_dir("tools/browser")'

bench: needs-bench install
	for script in bench/*.R; do Rscript $$script || exit; done

docs: needs-docs demo
	cp output/demo/reliability.png output/demo/missing.png man/figures
	Rscript -e 'Rcpp::compileAttributes(); roxygen2::roxygenise(load_code = "installed")'
	Rscript -e 'pkgdown::check_pkgdown()'

needs-%:
	@Rscript tools/install-needs.R $*

install:
	@echo "Compiling and installing hetpca, in about a minute. The log is output/install.log."
	@mkdir -p output
	@MAKEFLAGS=-j2 R CMD INSTALL . > output/install.log 2>&1 || { cat output/install.log; exit 1; }

# lintr looks names up in the installed package. A fake install skips the compiler.
lint-r:
	@mkdir -p output/lint
	R CMD INSTALL --fake --library=output/lint . 2> output/lint/install.log
	R_LIBS=output/lint Rscript tools/lint.R $(FILES)

lint-cpp:
	+$(CPP) format tidy

# Warnings are errors in these builds.
sanitize:
	+$(CPP) warnings address thread

# Runs the tests, examples and vignettes, and then the demo on the package from the tarball.
check:
	rm -rf $(CHECK_DIR) && mkdir -p $(CHECK_DIR)
	cd $(CHECK_DIR) && $(COMPILE_ONCE) R CMD build $(CURDIR)
	cd $(CHECK_DIR) && $(COMPILE_ONCE) NOT_CRAN=true R_CHECK_ENVIRON=$(CURDIR)/tools/check.env \
	  R CMD check --as-cran --no-manual $(TARBALL)
	! grep -E '(NOTE|WARNING|ERROR)$$' $(CHECK_DIR)/hetpca.Rcheck/00check.log \
	  | grep -vE '^Status|installed package size'
	cd $(CHECK_DIR) && R_LIBS=hetpca.Rcheck Rscript $(CURDIR)/tools/demo.R demo > demo.log

# The core's test driver: run under clang with libc++ and on an emulated ARM, and built for Windows.
check-platforms: needs-platforms
	$(CPP) clang arm windows

$(CURRENT_R):
	micromamba create -y -q -p $@ -c conda-forge \
	  $$(Rscript -e 'source("tools/needs.R"); cat(conda_packages())')

# The flag is that of conda-forge's R, and not the package's.
check-current-r: | $(CURRENT_R)
	_R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona _R_CHECK_FORCE_SUGGESTS_=false \
	  micromamba run -p $(CURRENT_R) $(MAKE) check CHECK_DIR=output/check-current-r

# Installs the last commit as a user of remotes would, and runs the demo away from the checkout.
check-git-install: needs-test
	cd $$(mktemp -d) && export R_LIBS=$$PWD MAKEFLAGS=-j2 && \
	  Rscript -e 'remotes::install_git("file://$(CURDIR)", git = "external", upgrade = "never")' && \
	  test -d hetpca && Rscript $(CURDIR)/tools/demo.R demo

clean:
	rm -rf output src/*.o src/*.so src/units/*.o
