"""What a careful Python user would write where no package does the job."""

import numpy as np
from scipy import optimize, special
from skscope import ScopeSolver


def breslow(eta, event):
    """The negative log partial likelihood and its gradient, for rows in order of falling time."""
    weight = np.exp(eta - eta.max())
    total = np.cumsum(weight)
    return event @ (np.log(total) + eta.max() - eta), weight * np.cumsum((event / total)[::-1])[::-1] - event


def skscope_support(x, time, event, size):
    order = np.argsort(-time)
    x, event = np.asfortranarray(x[order]), event[order].astype(float)

    def predictor(beta):
        active = np.flatnonzero(beta)
        return x[:, active] @ beta[active]

    def loss(beta):
        eta = predictor(beta)
        return event @ (np.log(np.cumsum(np.exp(eta - eta.max()))) + eta.max() - eta)

    return np.flatnonzero(
        ScopeSolver(x.shape[1], size).solve(loss, gradient=lambda b: breslow(predictor(b), event)[1] @ x)
    )


def deepsurv(x, time, event, hidden=8, decay=7):
    """The same network, penalty and step limit as ours, on SciPy's L-BFGS. Returns its risk function."""
    order, mean, sd = np.argsort(-time), x.mean(axis=0), x.std(axis=0)
    inputs, event = np.c_[np.ones(len(x)), (x - mean) / sd][order], event[order].astype(float)
    penalty = np.r_[np.full(hidden, 0.05), np.ones(hidden * inputs.shape[1])] * decay

    def loss(w):
        units = np.tanh(inputs @ w[:-hidden].reshape(-1, hidden))
        value, slope = breslow(units @ w[-hidden:], event)
        first = inputs.T @ (slope[:, None] * w[-hidden:] * (1 - units**2))
        return value + penalty @ w**2, np.r_[first.ravel(), slope @ units] + 2 * penalty * w

    start = np.random.default_rng(0).uniform(-1, 1, len(penalty)) / np.sqrt(inputs.shape[1])
    start[:hidden] = np.linspace(-1, 1, hidden)
    w = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200, "ftol": 4e-7}).x
    return lambda new: (
        np.tanh(np.c_[np.ones(len(new)), (new - mean) / sd] @ w[:-hidden].reshape(-1, hidden)) @ w[-hidden:]
    )


def gamma_regression(x, time, event):
    """With the gradient written out, apart from a difference in the shape."""
    design, log_time = np.c_[np.ones(len(x)), x], np.log(time)

    def terms(u, shape):
        density = shape * u - np.exp(u) - special.gammaln(shape)
        survival = np.log(special.gammaincc(shape, np.exp(u[~event])))
        return density[event].sum() + survival.sum(), density[~event] - survival

    def loss(at):
        u, shape = log_time - design @ at[:-1], np.exp(at[-1])
        value, log_hazard = terms(u, shape)
        slope = shape - np.exp(u)
        slope[~event] = -np.exp(log_hazard)
        return -value / len(u), np.r_[slope @ design, (value - terms(u, shape * (1 + 1e-7))[0]) / 1e-7] / len(u)

    return optimize.minimize(loss, np.zeros(design.shape[1] + 1), jac=True, method="L-BFGS-B")
