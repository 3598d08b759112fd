# Writes r_calls.csv (made-up data) and r_calls.json: R's answers for formulas that call functions.
# Run it from this folder. A pair is a formula as exactreg takes it, and R's way to say the same.
set.seed(18)
n <- 40
d <- data.frame(
  y = round(rnorm(n, 10, 3), 2), x = round(runif(n, 1, 20), 1), z = round(rnorm(n), 2), k = sample(0:7, n, TRUE),
  g = sample(c("a", "b", "c"), n, TRUE), h = sample(c("lo", "mid", "hi"), n, TRUE), m = round(runif(n, -2, 9), 1),
  day = as.character(as.Date("2020-02-20") + cumsum(sample(1:9, n, TRUE)))
)
d$y[c(5, 31)] <- NA
d$m[c(2, 9, 17, 30)] <- NA
d$h[c(11, 23)] <- NA
d$x[5] <- 25  # The largest x lies in a row that is dropped.
write.csv(d, "r_calls.csv", row.names = FALSE)
d <- transform(d, g = factor(g), h = factor(h), day = as.Date(day))
lag <- L <- function(x, k = 1) x[replace(seq_along(x) - k, seq_along(x) <= k, NA)]
D <- diff <- function(x, lag = 1, differences = 1) {
  for (i in seq_len(differences)) x <- x - L(x, lag)
  x
}
calls <- list(
  'y ~ relevel(g, ref="b") * x', 'y ~ relevel(factor(k), "3")', "y ~ relevel(h, 3)", 'y ~ 0 + relevel(g, "c")',
  'y ~ factor(h, levels=c("lo", "mid", "hi"))', 'y ~ factor(g, levels=c("c", "zz", "a"))', "y ~ factor(k, levels=7:2)",
  'y ~ factor(g, labels=c("A", "B", "A"))', 'y ~ factor(g, labels="L")', 'y ~ factor(k > 3, labels=c("few", "many"))',
  'y ~ factor(k, c(0, 1, 2), c("none", "one", "two")) + x', "y ~ ordered(g)", "y ~ factor(k, ordered=TRUE)",
  "y ~ C(g, base=2)", "y ~ C(g, sum) * x", "y ~ C(g, contr.sum) * C(h, contr.sum)", "y ~ C(g, treatment)",
  "y ~ C(g, contr.treatment)", "y ~ C(g, SAS)", "y ~ C(g, helmert)", "y ~ C(g, contr.poly)", "y ~ 0 + C(g, sum)",
  "y ~ C(g, contr.treatment(3, base=2))", "y ~ C(h, contr.treatment, base=3)", 'y ~ C(g, "contr.sum")',
  c('y ~ C(g, Treatment("b"))', 'y ~ relevel(g, "b")'), c("y ~ C(g, Treatment(reference=-1))", "y ~ C(g, SAS)"),
  c("y ~ C(k, Treatment(3))", 'y ~ relevel(factor(k), "3")'), c("y ~ C(g, Sum)", "y ~ C(g, sum)"),
  c("y ~ C(g, levels=['c', 'b', 'a'])", 'y ~ factor(g, c("c", "b", "a"))'), c("y ~ C(g, Helmert())", "y ~ C(g, helmert)"),
  "y ~ scale(x)", "scale(y) ~ scale(x) + scale(m)", "y ~ scale(log(x)):g", "y ~ scale(x, scale=FALSE) * z",
  "y ~ scale(x, center=FALSE)", "y ~ scale(x, 3, 2)", "y ~ scale(x, center=min(x))",
  c("y ~ center(x)", "y ~ scale(x, scale=FALSE)"), c("y ~ standardize(x)", "y ~ I(scale(x) * sqrt(40/39))"),
  "y ~ I(x - mean(x)) + I((x - mean(x))^2)", "y ~ I(m/sd(m, na.rm=TRUE))", "y ~ I((x - min(x))/(max(x) - min(x)))",
  "y ~ I(x > median(x)) + I(z/var(z))", "y ~ I(x/sum(x))", "y ~ I(log(x) - mean(log(x)))", "y ~ I(log(x) < max(log(x)) - 1)",
  "y ~ I(x >= quantile(x, 0.3))", "y ~ cut(x, 3)", "y ~ cut(m, 4)", "y ~ cut(x, c(0, 5, 12))", "y ~ cut(k, c(-Inf, 2, 5, Inf))",
  "y ~ cut(k, c(0, 2, 5, Inf), right=FALSE)", "y ~ cut(k, c(0, 3, 7), include.lowest=TRUE)", "y ~ cut(k, c(0, 3, 7))",
  "y ~ cut(k, c(0, 3, 7), right=F, include.lowest=T)", "y ~ cut(x, breaks=seq(0, 20, by=5))", "y ~ cut(x, 3, labels=FALSE)",
  'y ~ cut(x, 2, labels=c("low", "high"))', "y ~ cut(x, quantile(x, 0:3/3), include.lowest=TRUE)", "y ~ cut(log(x), 3)",
  "y ~ cut(x * 1000, 3, dig.lab=5)", "y ~ as.numeric(cut(x, c(-9, 0, 5, 30)))", 'y ~ relevel(cut(k, c(-1, 2, 4, 9)), "(2,4]")',
  "y ~ ifelse(x > 10, x, 0)", "y ~ ifelse(is.na(m), 0, m) + is.na(m)", "y ~ ifelse(z > 0, m, x)", "y ~ ifelse(m > 0, log(m), 0)",
  'y ~ ifelse(k < 2, "few", ifelse(k < 5, "some", "many"))', "y ~ ifelse(z > 0, x, NA)", "y ~ ifelse(z > 0, TRUE, k > 3)",
  'y ~ ifelse(g == "a", "other", as.character(h))', 'ifelse(h == "lo", 1, 0) ~ x', "y ~ x + pmax(x - 10, 0)",
  "y ~ pmin(x, m, 4)", "y ~ pmax(log(x), z)", "y ~ log2(x)", "y ~ log(x, 2) + log(k + 1, base=3)", "y ~ !is.na(h)",
  "y ~ as.numeric(g) + as.numeric(h)", "y ~ as.numeric(factor(k * k))", "y ~ as.numeric(x > 9)", "y ~ as.numeric(day)",
  "y ~ as.numeric(as.character(factor(k * k)))", "y ~ as.integer(z * 3)", 'y ~ I(day >= "2020-06-01")',
  'y ~ as.numeric(as.Date(day) - as.Date("2020-01-01"))', "y ~ lag(y) + lag(x, 2)", "D(y) ~ D(x) + L(D(m))",
  "diff(log(x)) ~ diff(z, 4) + diff(k, differences=2)", "y ~ lag(g)", "y ~ lag(is.na(m))", "y ~ L(x, -1)", "y ~ lag(cut(x, 3))",
  "y ~ scale(lag(x))", "y ~ lag(scale(x))", c("y ~ L(x, 0:2)", "y ~ x + L(x, 1) + L(x, 2)"),
  "y ~ k %% 3 + k %/% 3", "y ~ I(z %% 1) + I(-k %% -3)", "y ~ factor(k %% 2)", 'y ~ I(h %in% c("lo", "hi"))', "y ~ I(k %in% 2:4)",
  "y ~ I(m %in% c(NA, 1.5))", 'y ~ I(!g %in% "a")', "y ~ x * (x > 4)", 'y ~ (g == "b") + (z <= 0)', "y ~ (z > 0 & m > 3)",
  "y ~ I(z > 0 | m > 3)", "y ~ I(!(z > 0 & (m > 3 | k == 1)))", "y ~ poly(x, 3)", "y ~ poly(x, 2) * g", "y ~ poly(log(x), degree=2)",
  "y ~ poly(k, 1) + poly(z, 5)", "y ~ floor(z) + ceiling(log(x)) + round(k/2) + trunc(m) + sign(z)", "y ~ x + offset(lag(z))",
  "y ~ interaction(g, z > 0)", "y ~ as.numeric(interaction(h, k))", "y ~ unclass(g) + as.logical(k) + droplevels(h)",
  "y ~ complete.cases(m, h)", "asin(sqrt(k/7)) ~ atan(z) + asinh(m) + qlogis(x/30)",
  "y ~ C(factor(k), contr.poly, 2)", "y ~ C(g, contr.treatment, 1)", "y ~ C(factor(k), sum, 3) * x", "y ~ C(h, helmert, how.many=1)",
  "y ~ poly(x, z, degree=2)", "y ~ polym(log(x), z, k, degree=3)", "y ~ g + poly(x, m, degree=2, raw=TRUE)", "y ~ poly(x, z)",
  "y ~ cbind(x, m)", "y ~ cbind(x, x^2) * g", "y ~ cbind(log(x), z > 0)", "y ~ cbind(a=x, b=z)", "y ~ cbind(x)",
  "y ~ round(z, 1) + round(x, -1) + round(log(x), digits=2)", 'y ~ reorder(g, x)', "y ~ reorder(factor(k), z, FUN=median)",
  "y ~ reorder(g, -x, max)", c("y ~ lead(x) + dplyr::lead(z, 2)", "y ~ L(x, -1) + L(z, -2)"),
  c("y ~ boxCoxVariable(x)", "y ~ I(x * (log(x) - mean(log(x)) - 1))"),
  "y ~ I(x - mean(x[k > 3])) + I(z/sd(z[m > 0], na.rm=TRUE))", 'y ~ I(m - max(m[!is.na(m) & g == "a"]))',
  "y ~ xor(k, m > 3) + I(x/length(g))", "y ~ c(NA, head(x, -1)) + c(NA, NA, head(log(x), -2))",
  c("y ~ c(NA, diff(x)) + c(rep(NA, 4), diff(z, 2, 2))", "y ~ c(NA, base::diff(x)) + c(rep(NA, 4), base::diff(z, 2, 2))"),
  # New rows cannot work these out.
  "y ~ ave(x, g) + I(x - ave(x, g))", "y ~ ave(log(x), g, k > 3)", "y ~ ave(m, k)", "y ~ ave(x/(k + 1), k, FUN=sum)",
  "y ~ ave(z, k, FUN=median) + ave(x, k, FUN=min) + ave(-z, k, FUN=max) + ave(m, k, FUN=length)", "x ~ cumsum(y)",
  "y ~ cumsum(z) + cumsum(log(x)) + cumsum(1/x) + cumsum(k > 3)", "rank(z) ~ rank(k) + rank(-x) + rank(log(x) * z)",
  'y ~ rank(k, ties.method="min") + rank(k, ties.method="first") + rank(k, ties="max") + rank(m, na.last="keep")',
  "y ~ factor(rep(1:4, each=10)) + rep(c(0, 1), 20) + rep(1:3, c(5, 7, 28)) + rep(1:7, length.out=40)",
  c("np.log(y) ~ np.sqrt(x) + np.exp(z) + np.log1p(k)", "log(y) ~ sqrt(x) + exp(z) + log1p(k)"),
  c("y ~ np.power(x, 3) + np.square(z) + np.maximum(k, 2)", "y ~ I(x^3) + I(z^2) + pmax(k, 2)"),
  c("y ~ np.where(z > 0, 1, 0) + I(m - np.mean(m))", "y ~ ifelse(z > 0, 1, 0) + I(m - mean(m, na.rm=TRUE))")
)
strings <- function(x) paste0("[", paste(encodeString(x, quote = '"'), collapse = ", "), "]")
lines <- sapply(calls, function(call) {
  fit <- suppressWarnings(lm(as.formula(tail(call, 1)), d))
  names <- if (length(call) == 1) strings(names(coef(fit))) else "null"
  values <- paste(sprintf("%.12g", coef(fit)), collapse = ", ")
  sprintf("[%s, %s, [%s], %d]", encodeString(call[1], quote = '"'), names, values, nobs(fit))
})
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "r_calls.json")
