# Store R's tests of proportional hazards in hazards_tests_r.csv. Run it in this folder.
library(survival)

tested <- function(file, terms, ties) {
  d <- read.csv(file)
  if ("x4" %in% names(d)) d$x4 <- factor(d$x4)
  fit <- coxph(reformulate(terms, "Surv(time, event)"), d, ties = ties, eps = 1e-11, toler.chol = 1e-14)
  data.frame(file, ties, term = c(terms, "global"), cox.zph(fit)$table, row.names = NULL)
}

tests <- NULL
for (ties in c("efron", "breslow")) {
  tests <- rbind(
    tests,
    tested("plain.csv", c("x1", "x2", "x3", "x4"), ties),
    tested("cohort.csv", c("a", "b", "c"), ties),
    tested("small_cohort.csv", c("a", "b", "site"), ties),
    tested("faults/ph_test_row_order.csv", c("arm", "age"), ties)
  )
}
write.csv(tests, "hazards_tests_r.csv", row.names = FALSE, quote = FALSE)
