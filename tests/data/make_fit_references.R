# Make small_cohort.csv from cohort.csv, and store what R gives for it in fits_r.json. Run it in this folder.
# The cohort is small so that its p-values are far from 0, and it has tied times and a text column.
library(survival)

d <- head(read.csv("cohort.csv"), 45)
d <- data.frame(
  time = ceiling(d$time * 20), event = d$event, a = round(d$a, 2), b = d$b,
  site = rep(c("east", "north", "west"), 15)
)
d$event[d$time > 50] <- 0  # follow-up ends, so that one median has no upper limit
d$time <- pmin(d$time, 50)
write.csv(d, "small_cohort.csv", row.names = FALSE, quote = FALSE)
model <- Surv(time, event) ~ a + b + site
z95 <- qnorm(0.975)

describe <- function(coef, se, log_ratio, ratio_se, loglik, aic, df, risk) {
  ranking <- concordance(Surv(d$time, d$event) ~ risk, reverse = TRUE)
  statistic <- 2 * diff(loglik)
  list(
    terms = data.frame(
      coef, se, coef_lower = coef - z95 * se, coef_upper = coef + z95 * se,
      ratio = exp(log_ratio), lower = exp(log_ratio - z95 * ratio_se), upper = exp(log_ratio + z95 * ratio_se),
      z = coef / se, p = 2 * pnorm(-abs(coef / se)), row.names = NULL
    ),
    n = nrow(d), events = sum(d$event), loglik = loglik[2], aic = aic,
    lr_statistic = statistic, df = df, lr_p = pchisq(statistic, df, lower.tail = FALSE),
    concordance = ranking$concordance, concordance_se = sqrt(ranking$var)
  )
}

describe_cox <- function(formula, ties = "efron") {
  fit <- coxph(formula, d, ties = ties, eps = 1e-11)
  se <- sqrt(diag(vcov(fit)))
  describe(coef(fit), se, coef(fit), se, fit$loglik, AIC(fit), length(se), predict(fit))
}

describe_aft <- function(law) {
  fit <- survreg(model, d, dist = law, control = survreg.control(rel.tolerance = 1e-13))
  coef <- coef(fit)
  variance <- vcov(fit)
  se <- sqrt(diag(variance))[1:5]
  log_ratio <- coef
  ratio_se <- se
  if (law %in% c("weibull", "exponential")) log_ratio <- -coef / fit$scale
  if (law == "weibull") {
    # The delta method, over the coefficient and the log scale.
    ratio_se <- sqrt(se^2 - 2 * coef * variance[1:5, 6] + coef^2 * variance[6, 6]) / fit$scale
  }
  log_ratio[1] <- NA
  c(describe(coef, se, log_ratio, ratio_se, fit$loglik, AIC(fit), 4, -predict(fit, type = "lp")), scale = fit$scale)
}

# The last parameter is the log shape.
maximise_gamma <- function(x) {
  loglik <- function(at) {
    shape <- exp(tail(at, 1))
    scale <- exp(drop(x %*% head(at, -1)))
    density <- dgamma(d$time, shape, scale = scale, log = TRUE)
    surviving <- pgamma(d$time, shape, scale = scale, lower.tail = FALSE, log.p = TRUE)
    sum(ifelse(d$event == 1, density, surviving))
  }
  at <- nlminb(c(3, rep(0, ncol(x))), function(at) -loglik(at))$par
  for (step in 1:5) at <- at - solve(numDeriv::hessian(loglik, at), numDeriv::grad(loglik, at))
  list(at = at, loglik = loglik(at), se = sqrt(diag(solve(-numDeriv::hessian(loglik, at)))))
}

describe_gamma <- function() {
  x <- model.matrix(~ a + b + site, d)
  fit <- maximise_gamma(x)
  coef <- fit$at[1:5]
  se <- fit$se[1:5]
  loglik <- c(maximise_gamma(x[, 1, drop = FALSE])$loglik, fit$loglik)
  c(describe(coef, se, c(NA, coef[-1]), se, loglik, 12 - 2 * fit$loglik, 4, -drop(x %*% coef)), shape = exp(fit$at[6]))
}

describe_curve <- function(rows) {
  fit <- survfit(Surv(time, event) ~ 1, rows, conf.type = "log-log")
  steps <- summary(fit)
  list(
    rows = nrow(rows), events = sum(rows$event), median = unname(unlist(quantile(fit, 0.5))),
    steps = data.frame(
      time = steps$time, at_risk = steps$n.risk, events = steps$n.event,
      survival = steps$surv, lower = steps$lower, upper = steps$upper
    )
  )
}

singles <- lapply(c("a", "b", "site"), function(term) describe_cox(reformulate(term, "Surv(time, event)")))
references <- list(
  cox = describe_cox(model),
  breslow = describe_cox(model, "breslow"),
  sparse_cox = singles[[which.max(sapply(singles, function(fit) fit$loglik))]],
  weibull = describe_aft("weibull"),
  exponential = describe_aft("exponential"),
  lognormal = describe_aft("lognormal"),
  loglogistic = describe_aft("loglogistic"),
  gamma = describe_gamma(),
  curves = list(all = describe_curve(d), "b = 0" = describe_curve(d[d$b == 0, ]), "b = 1" = describe_curve(d[d$b == 1, ]))
)
writeLines(jsonlite::toJSON(references, auto_unbox = TRUE, digits = I(12), na = "null", dataframe = "columns", pretty = TRUE), "fits_r.json")
