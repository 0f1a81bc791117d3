# CPU seconds for one simulated trial in rpact: Rscript trial.R A|B TRIALS
suppressPackageStartupMessages(library(rpact))
arguments <- commandArgs(trailingOnly = TRUE)
events <- list(A = 350, B = c(175, 263, 350))[[arguments[1]]]
trials <- as.integer(arguments[2])
design <- if (length(events) == 1) {
  getDesignGroupSequential(kMax = 1, alpha = 0.025)
} else {
  getDesignGroupSequential(informationRates = events / 350, alpha = 0.025, typeOfDesign = "asOF")
}
run <- function(count) {
  getSimulationSurvival(
    design, maxNumberOfSubjects = 500, accrualTime = c(0, 12), plannedEvents = events,
    median2 = 12, hazardRatio = 0.7, directionUpper = FALSE,
    dropoutRate1 = 0.05, dropoutRate2 = 0.05, dropoutTime = 12, maxNumberOfIterations = count, seed = 1
  )
}
invisible(run(10))
cat(sum(system.time(run(trials))[c("user.self", "sys.self")]) / trials)
