# Time R on one case:  Rscript contenders.R CASE FOLDER
# A case fits a model through R's usual calls, and gives the fitted values.

arguments <- commandArgs(trailingOnly = TRUE)
case <- arguments[1]
folder <- arguments[2]
suppressMessages({
  library(splines)
  if (startsWith(case, "gam_")) library(gam)
  if (grepl("^(reml|logistic)", case)) library(mgcv)
})

if (file.exists(file.path(folder, "Wage.csv"))) {
  d <- read.csv(file.path(folder, "Wage.csv"), stringsAsFactors = TRUE)
} else {
  paths <- list.files(folder, "f64$", full.names = TRUE)
  d <- lapply(paths, function(path) readBin(path, "double", file.size(path) / 8))
  d <- as.data.frame(setNames(d, sub(".f64", "", basename(paths))))
  d$g <- factor(d$g)
}

quick <- function(formula, ...) loess(formula, d, trace.hat = "approximate", ...)
in_row_order <- function(x, y, ...) lowess(x, y, ...)$y[rank(x, ties.method = "first")]
tuned <- function(response, family) {
  terms <- c(sprintf("s(x%d, bs='cr', k=20)", 1:4), "g")
  fitted(bam(reformulate(terms, response), family, d, discrete = TRUE, nthreads = 2))
}

work <- switch(case,
  lm_wage = function() fitted(lm(wage ~ ns(age, 5) + education, d)),
  glm_wage = function() fitted(glm(I(wage > 250) ~ poly(age, 4), binomial, d)),
  lm_large = function() fitted(lm(y ~ ns(x1, 10) + g, d)),
  cv_wage = function() sapply(1:20, function(degree) {
    set.seed(0)
    fit <- eval(bquote(glm(wage ~ poly(age, .(degree)), data = d)))
    boot::cv.glm(d, fit, K = 10)$delta[1]
  })[1:8],
  spline_wage = function() fitted(smooth.spline(d$age, d$wage)),
  spline_large = function() predict(smooth.spline(d$x1, d$y), d$x1)$y,
  loess_wage = function() fitted(quick(wage ~ age)),
  lowess_wage = function() in_row_order(d$age, d$wage),
  loess_exact = function() fitted(quick(y ~ x1, surface = "direct", statistics = "none")),
  lowess_exact = function() in_row_order(d$x1, d$y, delta = 0),
  loess_drawn = function() predict(quick(y ~ x1), data.frame(x1 = seq(0.01, 0.99, length.out = 200))),
  surface_exact = function() fitted(quick(y ~ x1 + x2, surface = "direct", statistics = "none")),
  surface_default = function() fitted(quick(y ~ x1 + x2)),
  gam_wage = function() fitted(gam(wage ~ s(year, 4) + s(age, 5) + education, data = d)),
  gam_large = function() fitted(gam(y ~ s(x1, 6) + s(x2, 4) + s(x3, 8) + s(x4, 4) + g, data = d)),
  reml_medium = ,
  reml_large = function() tuned("y", gaussian),
  logistic_large = function() tuned("hit", binomial)
)

answer <- head(unname(work()), 200)  # this run also warms it up
times <- c()
while (sum(times) < 2 && length(times) < 300) {
  start <- Sys.time()
  work()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
status <- paste(readLines("/proc/self/status"), collapse = " ")
cat(jsonlite::toJSON(list(seconds = median(times), answer = as.vector(answer), status = status),
                     auto_unbox = TRUE, digits = NA), "\n")
