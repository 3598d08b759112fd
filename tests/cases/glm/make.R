# Writes data.csv, which is made up, and R's answers on it to answers.json. Run it in this folder.
library(sandwich)
set.seed(18)
rows <- 60
d <- data.frame(x = round(runif(rows), 2), z = round(rnorm(rows), 1), g = sample(c("a", "b", "c"), rows, TRUE))
d$w <- sample(1:4, rows, TRUE)
d$firm <- sample(1:9, rows, TRUE)
d$n <- sample(1:12, rows, TRUE)
d$s <- rbinom(rows, d$n, 0.25 + 0.35 * d$x)
d$b <- rbinom(rows, 1, 0.25 + 0.35 * d$x)
d$share <- round(rbeta(rows, 2 + d$x, 3), 2)
d$count <- rpois(rows, 4 + 5 * d$x)
d$time <- round(rgamma(rows, 8, 8 / (3 + 4 * d$x)), 2)
write.csv(d, "data.csv", row.names = FALSE, quote = FALSE)

numbers <- function(v) paste0("[", paste(ifelse(is.na(v), "null", sprintf("%.12g", v)), collapse = ", "), "]")
case <- function(response, family, link, weights = NULL, more = "") {
  formula <- paste0(response, " ~ x * g + z", more)
  d$prior <- if (is.null(weights)) rep(1, rows) else d[[weights]]
  d <<- d
  control <- glm.control(1e-15, 500)
  chosen <- get(family)(link = make.link(link))
  fit <- suppressWarnings(glm(as.formula(formula, globalenv()), chosen, d, prior, control = control))
  for (again in 1:30) fit <- suppressWarnings(update(fit, start = coef(fit)))
  environment(fit$terms) <- environment()
  test <- if (family %in% c("binomial", "poisson")) "Chisq" else "F"
  table <- suppressWarnings(anova(fit, test = test))
  errors <- function(v) sqrt(diag(v))
  found <- list(
    params = coef(fit), bse = errors(vcov(fit)), pvalues = coef(summary(fit))[, 4],
    figures = c(summary(fit)$dispersion, fit$deviance, fit$null.deviance, logLik(fit), AIC(fit)),
    row = c(fitted(fit)[2], resid(fit, "pearson")[2], resid(fit)[2], predict(fit, type = "response", se.fit = TRUE)$se.fit[2]),
    HC0 = errors(vcovHC(fit, "HC0")), HC1 = errors(vcovHC(fit, "HC1")), HC2 = errors(vcovHC(fit, "HC2")),
    HC3 = errors(vcovHC(fit, "HC3")), cluster = errors(vcovCL(fit, d$firm)),
    newey_west = errors(NeweyWest(fit, 3, prewhite = FALSE)),
    deviances = table$Deviance[-1], anova = table[-1, ncol(table)]
  )
  named <- sprintf('"%s": "%s"', c("formula", "family", "link", "weights"), c(formula, family, link, paste0("", weights)))
  paste0("{", paste(c(named, sprintf('"%s": %s', names(found), sapply(found, numbers))), collapse = ", "), "}")
}
cases <- c(
  case("b", "binomial", "probit"), case("b", "binomial", "cloglog", "w"),
  case("cbind(s, n - s)", "binomial", "logit", "w"), case("cbind(s, n - s)", "binomial", "log"),
  case("cbind(s, n - s)", "binomial", "identity"), case("I(s/n)", "binomial", "probit", "n"),
  case("share", "quasibinomial", "logit"), case("cbind(s, n - s)", "quasibinomial", "probit"),
  case("count", "poisson", "identity"), case("count", "poisson", "sqrt"),
  case("time", "quasipoisson", "log", NULL, " + offset(log(n))"),
  case("time", "Gamma", "inverse", "w"), case("time", "Gamma", "log"), case("time", "Gamma", "identity"),
  case("time", "gaussian", "log", "w"), case("time", "gaussian", "inverse"),
  case("time", "inverse.gaussian", "1/mu^2", "w"), case("time", "inverse.gaussian", "inverse"),
  case("time", "inverse.gaussian", "log"), case("time", "inverse.gaussian", "identity")
)
writeLines(c("[", paste0(cases, c(rep(",", length(cases) - 1), "")), "]"), "answers.json")
