# R CMD build compiles the package only to run the vignettes, so it need not take long over that.
CXX17FLAGS = -O1
