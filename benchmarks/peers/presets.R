# One replicate of a typical scenario of each preset, as an R user would write it.
c_index <- function(d, risk) concordancefit(Surv(d$time, d$event), risk, reverse = TRUE, std.err = FALSE)$concordance
observe <- function(d, latent, limit) cbind(d, time = pmin(latent, limit), event = as.integer(latent <= limit))
network <- function(x, train, time, size, decay) {
  x <- scale(x, colMeans(x[train, ]), apply(x[train, ], 2, sd)); y <- log(time[train])
  net <- nnet(x[train, ], (y - min(y)) / diff(range(y)), size = size, decay = decay, trace = FALSE)
  min(y) + diff(range(y)) * predict(net, x[-train, ])[, 1]
}
curves <- function(early, risks) lapply(risks, function(risk) roc(early, risk, direction = "<", quiet = TRUE))
five <- function(baseline) {
  d <- data.frame(x1 = rbinom(1000, 1, .5), x2 = rbinom(1000, 1, .5), x3 = rnorm(1000), x4 = runif(1000), x5 = runif(1000))
  latent <- baseline * with(d, exp(-.25 * (x1 + x4) - .5 * (x2 + x3 + x1*x4 + x2*x5 + x3*x4 + x3*x5)))
  cbind(observe(d, latent, quantile(latent, .7)), early = latent <= median(latent))
}

morris <- function() {
  trt <- rbinom(300, 1, .5)
  d <- observe(data.frame(trt), (rexp(300) / (.1 * exp(-.5 * trt)))^(1 / 1.5), 5)
  model <- Surv(time, event) ~ trt
  lapply(list(survreg(model, d, dist = "exponential"), survreg(model, d), coxph(model, d)), function(f) c(coef(f), vcov(f)))
}

quick <- function() {
  d <- data.frame(treated = rbinom(750, 1, .5), age = rnorm(750), marker = rnorm(750)); train <- 1:375
  risk <- with(d, -.7 * treated + .7 * age + .4 * marker^2); latent <- (rexp(750) / exp(risk))^(1 / 1.5)
  d <- observe(d, latent, runif(750, 0, 3))
  risks <- list(-network(as.matrix(d[1:3]), train, d$time, 3, .01),
                predict(coxph(Surv(time, event) ~ ., d[train, ]), d[-train, ]), risk[-train])
  found <- curves((latent <= median(latent))[-train], risks)
  list(sapply(risks, c_index, d = d[-train, ]), roc.test(found[[1]], found[[2]]))
}

nodes <- function() {
  d <- five(rweibull(1000, 2)); test <- 751:1000
  predicted <- network(as.matrix(d[1:5]), 1:750, d$time, sample(10, 1), .03)
  list(sqrt(mean((predicted - log(d$time[test]))^2)), curves(d$early[test], list(-predicted)))
}

# survival has no gamma regression, so the log-normal level stands for all three.
other <- function() {
  d <- five(rlnorm(1000, 0, .6)); train <- 1:750; model <- Surv(time, event) ~ x1 + x2 + x3 + x4 + x5
  risks <- list(-network(as.matrix(d[1:5]), train, d$time, 5, .03), predict(coxph(model, d[train, ]), d[-train, ]),
                -predict(survreg(model, d[train, ]), d[-train, ], type = "lp"),
                -predict(survreg(model, d[train, ], dist = "lognormal"), d[-train, ], type = "lp"))
  found <- curves(d$early[-train], risks)
  list(sapply(risks, c_index, d = d[-train, ]), roc.test(found[[1]], found[[2]]), roc.test(found[[4]], found[[2]]))
}
