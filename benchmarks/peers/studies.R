# One replicate of the presets on estimation, as an R user would write it.
cox <- function(formula, data, ...) {
  fit <- do.call(coxph, list(formula, data, timefix = FALSE, ...))
  c(coef(fit)[[1]], sqrt(vcov(fit)[1, 1]))
}
observe <- function(latent, limit, ...) data.frame(time = pmin(latent, limit), event = latent <= limit, ...)
normals <- function(n, p) matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", 1:p)))
at <- function(fit, t, column = 1) { s <- summary(fit, times = t)
  c(as.matrix(if (is.null(s$pstate)) s$surv else s$pstate)[1, column], as.matrix(s$std.err)[1, column]) }

# Each gives, for "method term", an estimate and its standard error, or one score.
studies <- list(
  "trial-power" = function(n = 300) {
    treated <- rbinom(n, 1, 0.5); score <- rnorm(n)
    d <- observe(3 * (rexp(n) / exp(log(0.7) * treated + 0.7 * score))^(1 / 1.2), pmin(20 * rexp(n), 4), treated, score)
    arms <- lapply(0:1, \(a) survfit(Surv(time, event) ~ 1, d[treated == a, ], timefix = FALSE))
    gap <- \(both) c(both[1, 2] - both[1, 1], sqrt(sum(both[2, ]^2)))
    list("adjusted treated" = cox(Surv(time, event) ~ treated + score, d), "unadjusted marginal" = cox(Surv(time, event) ~ treated, d),
         "kaplan_meier rmst" = gap(sapply(arms, \(a) summary(a, rmean = 3)$table[c("rmean", "se(rmean)")])),
         "kaplan_meier survival" = gap(sapply(arms, at, 3)))
  },
  "competing-risks" = function(n = 200) {
    z <- normals(n, 2); ratio <- exp(z %*% c(0.5, 0.5))[, 1]; u <- runif(n); first <- u < 1 - 0.7^ratio
    latent <- rexp(n, exp(z %*% c(-0.5, 0.5))); latent[first] <- -log(1 - (1 - (1 - u[first])^(1 / ratio[first])) / 0.3)
    d <- observe(latent, runif(n, 0, 3)); cause <- d$event * (2 - first); fit <- cmprsk::crr(d$time, cause, z)
    km <- at(survfit(Surv(d$time, cause == 1) ~ 1), 1.5)
    list("fine_gray z1" = c(fit$coef[[1]], sqrt(fit$var[1, 1])), "kaplan_meier incidence" = c(1 - km[1], km[2]),
         "aalen_johansen incidence" = at(survfit(Surv(d$time, factor(cause, 0:2)) ~ 1), 1.5, 2))
  },
  "immortal-time" = function(n = 500) {
    start <- rexp(n, 0.2); plain <- rexp(n, 0.1)
    d <- observe(ifelse(plain < start, plain, start + (plain - start) * exp(0.5)), 10, start); later <- d$time > start
    rows <- rbind(data.frame(from = 0, to = pmin(d$time, start), event = d$event & !later, exposed = 0),
                  data.frame(from = start, to = d$time, event = d$event, exposed = 1)[later, ])
    list("time_varying exposed" = cox(Surv(from, to, event) ~ exposed, rows),
         "ever_exposed exposed" = cox(Surv(time, event) ~ later, cbind(d, later)),
         "landmark exposed" = cox(Surv(time, event) ~ I(start < 2), d[d$time > 2, ]))
  },
  "delayed-entry" = function(n = 500) {
    treated <- rbinom(2 * n, 1, 0.5); joined <- runif(2 * n, 0, 1 + treated)
    d <- observe(2 * (rexp(2 * n) / exp(-0.5 * treated))^(1 / 1.5), 4, treated, joined); d <- head(d[d$time > joined, ], n)
    list("cox treated" = cox(Surv(joined, time, event) ~ treated, d), "ignoring treated" = cox(Surv(time, event) ~ treated, d))
  },
  "propensity" = function(n = 2000) {
    x <- normals(n, 4); treated <- rbinom(n, 1, plogis(-1 + x %*% c(0.4, 0.4, 0.6, 0)))
    d <- observe(sqrt(rexp(n) / exp(-0.5 * treated + x %*% c(0, 0.4, 0.6, 0.6)))[, 1], Inf, treated, x)
    p <- glm.fit(cbind(1, x), treated, family = binomial())$fitted.values
    weight <- ifelse(treated == 1, mean(treated) / p, mean(1 - treated) / (1 - p))
    list("adjusted treated" = cox(Surv(time, event) ~ treated + x1 + x2 + x3 + x4, d), "crude marginal" = cox(Surv(time, event) ~ treated, d),
         "weighted marginal" = cox(Surv(time, event) ~ treated, d, weights = weight, robust = TRUE))
  },
  "clusters" = function(n = 400) {
    centre <- rep(1:40, each = 10); treated <- centre %% 2
    d <- observe(rexp(n, exp(-0.5 * treated + rnorm(40, 0, 0.6)[centre])), 2, treated, centre)
    list("naive treated" = cox(Surv(time, event) ~ treated, d), "robust treated" = cox(Surv(time, event) ~ treated + cluster(centre), d))
  },
  "few-events" = function(n = 128) {
    exposed <- rbinom(n, 1, 0.1); z <- sqrt(0.75) * normals(n, 3) + 0.5 * rnorm(n); latent <- rexp(n, exp(log(2) * exposed + 0.2 * rowSums(z)))
    d <- observe(latent, sort(latent)[12], exposed, z); d$time <- d$time * ifelse(d$event, 1, 1.001)
    fit <- coxphf::coxphf(Surv(time, event) ~ exposed + x1 + x2 + x3, d, pl = FALSE, maxit = 200)
    list("firth exposed" = c(coef(fit)[[1]], sqrt(fit$var[1, 1])))
  },
  "lasso" = function(n = 50) {
    sigma <- 0.5^abs(outer(1:9, 1:9, "-")); true <- -0.35 * (1:9 %in% c(1, 2, 6)); x <- normals(n, 9) %*% chol(sigma)
    y <- Surv(rexp(n, exp(x %*% true))); error <- \(b) c((b - true) %*% sigma %*% (b - true))
    b <- as.vector(coef(suppressWarnings(glmnet::cv.glmnet(x, y, family = "cox")), s = "lambda.min"))
    list("full risk_error" = error(coef(coxph(y ~ x))), "lasso risk_error" = error(b), "lasso support_size" = sum(b != 0))
  })
