# R CMD build and R CMD check each compile the package, so the second gets the objects of the first.
CXX17 := $(shell command -v ccache) $(CXX17)
