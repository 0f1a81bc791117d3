# One data set of n rows, drawn and analysed in vectorised R, for each of benchmarks/features.py.
two_arms <- function(treated = sample(rep(0:1, length.out = n))) {
  latent <- rexp(n, exp(-0.3 * treated))
  list(time = pmin(latent, 2), event = latent <= 2, treated = treated)
}
risk_table <- function(d) {
  o <- order(d$time); event <- d$event[o]; treated <- d$treated[o]; at_risk <- length(o):1
  share <- (rev(cumsum(rev(treated))) / at_risk)[event]; after <- cumprod(1 - 1 / at_risk[event])
  list(score = share - treated[event], variance = share * (1 - share), survival = c(1, head(after, -1)), time = d$time[o][event])
}
weighted_z <- function(table, w) sum(w * table$score) / sqrt(sum(w^2 * table$variance))
logrank <- function() weighted_z(risk_table(two_arms()), 1)
late <- function() { table <- risk_table(two_arms()); weighted_z(table, 1 - table$survival) }
modest <- function() { table <- risk_table(two_arms()); s <- table$survival; weighted_z(table, 1 / pmax(s, s[sum(table$time < 0.5) + 1])) }
stratified <- function() {
  site <- sample.int(4, n, TRUE); d <- two_arms()
  parts <- sapply(1:4, function(k) sapply(risk_table(lapply(d, `[`, site == k))[1:2], sum))
  sum(parts[1, ]) / sqrt(sum(parts[2, ]))
}
maxcombo <- function() {
  table <- risk_table(two_arms()); s <- table$survival; w <- cbind(1, 1 - s, s, s * (1 - s))
  v <- crossprod(w * sqrt(table$variance)); z <- max(abs(crossprod(w, table$score) / sqrt(diag(v))))
  1 - mvtnorm::pmvnorm(rep(-z, 4), rep(z, 4), corr = cov2cor(v))
}
rmst <- function() {
  d <- two_arms()
  sapply(0:1, function(arm) {
    time <- d$time[d$treated == arm]; at_risk <- length(time):1; time <- sort(time); k <- sum(time < 1.5)
    areas <- cumprod(1 - 1 / at_risk[1:k]) * diff(c(time[1:k], 1.5))
    c(time[1] + sum(areas), sum(rev(cumsum(rev(areas)))^2 / (at_risk[1:k] * (at_risk[1:k] - 1))))
  })
}
blocks <- function() {
  treated <- rep(c(0, 0, 1, 1), n / 4)[order(rep(1:(n / 4), each = 4), runif(n))]
  weighted_z(risk_table(two_arms(treated)), 1)
}
