"""What data can have beyond right censoring. Methods and metrics declare which of these they honour."""

from enum import Flag, auto


class Feature(Flag):
    ENTRY = auto()  # rows that come under observation late
    COMPETING = auto()
    CHANGING = auto()  # covariates that change during follow-up, so that a subject has several rows
    SMOOTH = auto()  # terms that change all the time, and are known only at the event times
    STRATA = auto()
    WEIGHTS = auto()
    CLUSTERS = auto()


NO_FEATURES = Feature(0)
FEATURE_NAMES = {
    Feature.ENTRY: "delayed entry",
    Feature.COMPETING: "competing causes",
    Feature.CHANGING: "covariates that change with time",
    Feature.SMOOTH: "terms that change smoothly with time",
    Feature.STRATA: "strata",
    Feature.WEIGHTS: "weights",
    Feature.CLUSTERS: "clusters",
}
