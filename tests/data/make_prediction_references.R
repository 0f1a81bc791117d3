# Writes predictions_r.json. Run it in this folder.
library(survival)
library(cmprsk)

new <- data.frame(x1 = c(-1, 0.3, 1.5), x2 = c(0, 1, 1), x3 = c(45, 52.5, 70), stratum = c(2, 1, 3))
at <- 6.1
read <- function(name) read.csv(file.path("models", paste0(name, ".csv")))
plain <- read("plain"); stratified <- read("strata"); competing <- read("competing"); late <- read("entry"); everything <- read("all")
survival_at <- function(fit) sapply(1:3, function(i) summary(survfit(fit, newdata = new[i, ]), times = at)$surv)
found <- list()

fit <- coxph(Surv(time, event) ~ x1 + x2 + x3, plain)
found$cox <- survival_at(fit)
found$risk <- as.vector(scale(new[1:3], colMeans(plain[names(new)[1:3]]), FALSE) %*% coef(fit))
found$breslow <- survival_at(update(fit, ties = "breslow"))
found$terms <- survival_at(coxph(Surv(time, event) ~ x1 + x2 + log(x3) + x1:x2, plain))
found$strata <- survival_at(coxph(Surv(time, event) ~ x1 + x2 + x3 + strata(stratum), stratified))
found$entry <- survival_at(coxph(Surv(entry, time, event) ~ x1 + x2 + x3, late))
found$everything <- survival_at(
  coxph(Surv(entry, time, event) ~ x1 + x2 + x3 + strata(stratum), everything, weights = weight, ties = "breslow"))
for (law in c("weibull", "lognormal", "loglogistic")) {
  fit <- survreg(Surv(time, event) ~ x1 + x2 + x3, plain, dist = law)
  found[[law]] <- 1 - psurvreg(at, predict(fit, new, type = "lp"), fit$scale, law)
}

# An effect of x1 that changes at time 3.1.
split <- survSplit(Surv(time, event) ~ ., plain, cut = 3.1, episode = "part")
split$late <- split$x1 * (split$part == 2)
pieces <- function(i) data.frame(tstart = c(0, 3.1), time = c(3.1, at), event = 0, x1 = new$x1[i], late = c(0, new$x1[i]), who = 1)
fit <- coxph(Surv(tstart, time, event) ~ x1 + late, split)
found$step <- sapply(1:3, function(i) min(survfit(fit, newdata = pieces(i), id = who)$surv))
fit <- glm(event ~ x1 + late + offset(log(time - tstart)), poisson, split, control = list(epsilon = 1e-12))
found$exponential_step <- sapply(1:3, function(i) exp(-sum(predict(fit, pieces(i), type = "response"))))

fit <- crr(competing$time, competing$event, competing[c("x1", "x2", "x3")], gtol = 1e-12)
curves <- predict(fit, as.matrix(new[1:3]))
found$fine_gray <- curves[max(which(curves[, 1] <= at)), -1]
competing$who <- seq_len(nrow(competing))
incidence <- function(formula, i) {
  fit <- coxph(formula, competing, id = who, ties = "breslow")
  summary(survfit(fit, newdata = new[i, 1:3]), times = at)$pstate[2]
}
found$cause_specific <- sapply(1:3, function(i) incidence(Surv(time, factor(event)) ~ x1 + x2 + x3, i))
found$aalen_johansen <- summary(survfit(Surv(time, factor(event)) ~ x2, competing), times = at)$pstate[c(1, 2, 2), 2]
found$kaplan_meier <- summary(survfit(Surv(time, event) ~ x2, plain), times = at)$surv[c(1, 2, 2)]

found$at_risk <- summary(survfit(Surv(time, event) ~ x2, plain), times = c(0, 2, 4))$n.risk
scaled <- cox.zph(coxph(Surv(time, event) ~ x1 + x2 + x3, plain))$y
found$schoenfeld_quartiles <- as.vector(apply(scaled, 2, quantile))
found$schoenfeld_with_time <- as.vector(cor(sort(plain$time[plain$event == 1]), scaled))

lines <- sapply(names(found), function(name) sprintf('  "%s": [%s]', name, paste(format(found[[name]], digits = 12), collapse = ", ")))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "predictions_r.json")
