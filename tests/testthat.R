library(testthat)
library(samplesift)

test_check("samplesift")
