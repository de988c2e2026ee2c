"""The sampler of the hierarchical model, and its convergence diagnostics.

Dataset i has a true difference ``delta[i] ~ Student(nu, centre, scale)``, written as a normal with
a gamma-distributed precision weight, and its splits have the standard deviation ``sigma[i]``.
The centre and scale are updated with the deltas integrated out, so the chains do not stick where
the scale is near zero. All chains advance together: arrays are chains by datasets.

Draws have one row an iteration and one column a chain.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import gammaln, logsumexp, ndtr, ndtri

from compstat.core.display.progress import tracked
from compstat.core.validation import FloatArray

# nu - 1 is gamma, with its shape and rate uniform on these ranges.
NU_SHAPE, NU_RATE = (0.5, 5.0), (0.05, 0.15)
_RIDGE = 0.9  # affects only how fast the chains mix


@dataclass(frozen=True, eq=False)
class Summaries:
    """All that the likelihood needs of each dataset's J differences with correlation rho."""

    means: FloatArray
    squares: FloatArray  # (J - 1) var / (1 - rho)
    splits: FloatArray  # J
    effective_splits: FloatArray  # J / (1 + (J - 1) rho)


@dataclass(frozen=True)
class Bounds:
    """The upper ends of the uniform priors. That of the centre is symmetric about zero."""

    centre: float
    scale: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Chains:
    """Draws, iterations by chains."""

    centre: FloatArray
    scale: FloatArray
    nu: FloatArray


def sample(
    data: Summaries,
    bounds: Bounds,
    *,
    n_chains: int,
    n_warmup: int,
    n_kept: int,
    generator: np.random.Generator,
) -> Chains:
    """Run the chains from scattered starting points."""
    state = _State(data, bounds, n_chains, generator)
    kept = np.empty((3, n_kept, n_chains))
    for iteration in tracked(range(-n_warmup, n_kept), "steps"):
        state.advance()
        if iteration >= 0:
            kept[:, iteration] = state.centre, np.exp(state.log_scale), 1 + np.exp(state.log_excess)
    return Chains(*kept)


class _State:
    def __init__(
        self, data: Summaries, bounds: Bounds, n_chains: int, generator: np.random.Generator
    ) -> None:
        self.data, self.bounds, self.rng = data, bounds, generator
        self.shape = (n_chains, data.means.shape[-1])
        self.steps = np.geomspace(1.5 / math.sqrt(self.shape[1]), 3.0, 3).tolist()
        self.delta = np.broadcast_to(data.means, self.shape)
        self.precision = np.full(self.shape, bounds.sigma**-2.0)  # of a split: sigma ** -2
        self.weight = np.ones(self.shape)
        self.centre = generator.uniform(-bounds.centre, bounds.centre, n_chains)
        self.log_scale = math.log(min(bounds.scale, bounds.centre)) - generator.uniform(
            0, 5, n_chains
        )
        self.log_excess = generator.uniform(-1, 4, n_chains)  # log(nu - 1)

    def advance(self) -> None:
        self._update_sigmas()
        noise = 1 / (self.precision * self.data.effective_splits)  # the variance of each mean
        self._update_scale(noise)
        spread = np.exp(2 * self.log_scale)[:, np.newaxis] / self.weight
        self._update_centre(1 / (noise + spread))
        own_share = spread / (noise + spread)
        expected = own_share * self.data.means + (1 - own_share) * self.centre[:, np.newaxis]
        self.delta = expected + np.sqrt(own_share * noise) * self.rng.standard_normal(self.shape)
        self._update_tails()

    def _update_sigmas(self) -> None:
        data = self.data
        rate = (data.squares + data.effective_splits * (data.means - self.delta) ** 2) / 2
        proposed = self.rng.standard_gamma((data.splits - 1) / 2, self.shape) / rate
        # Keeping the old value outside the prior's range is an exact Metropolis step.
        self.precision = np.where(proposed > self.bounds.sigma**-2.0, proposed, self.precision)

    def _update_scale(self, noise: FloatArray) -> None:
        squares, most = (self.data.means - self.centre[:, np.newaxis]) ** 2, self.bounds.scale

        def log_density(log_scale: FloatArray) -> FloatArray:
            variance = noise + np.exp(2 * log_scale)[..., np.newaxis] / self.weight
            fit = log_scale - (np.log(variance) + squares / variance).sum(axis=-1) / 2
            return np.where(log_scale < math.log(most), fit, -np.inf)

        self.log_scale = self._metropolis(self.log_scale, log_density)

    def _update_centre(self, precision: FloatArray) -> None:
        """A truncated normal by inversion, mirrored so that the nearer cut is a lower tail."""
        total = precision.sum(axis=1)
        mean = (precision * self.data.means).sum(axis=1) / total
        distance, sd, most = np.abs(mean), total**-0.5, self.bounds.centre
        low, high = ndtr((-most - distance) / sd), ndtr((most - distance) / sd)
        size = distance + sd * ndtri(low + (high - low) * self.rng.random(len(mean)))
        self.centre = np.where(mean < 0, -1, 1) * size.clip(-most, most)

    def _update_tails(self) -> None:
        """Draw nu with the weights integrated out, and then the weights.

        Heavier tails go with a smaller scale, so the scale moves along with nu: on each line of
        constant ``log(scale) + _RIDGE / nu``, which is a change of variables without a Jacobian.
        """
        squares, most = (self.delta - self.centre[:, np.newaxis]) ** 2, math.log(self.bounds.scale)
        line = self.log_scale + _RIDGE / (1 + np.exp(self.log_excess))
        grid, prior = _prior_of_log_excess()

        def log_density(log_excess: FloatArray) -> FloatArray:
            nu = 1 + np.exp(log_excess)
            log_scale, power = line - _RIDGE / nu, (nu + 1) / 2
            constant = gammaln(power) - gammaln(nu / 2) - np.log(nu) / 2 - log_scale
            tails = np.log1p(squares / (nu * np.exp(2 * log_scale))[..., np.newaxis]).sum(axis=-1)
            log_prior = np.interp(log_excess, grid, prior, left=-np.inf, right=-np.inf) + log_scale
            fit = log_prior + self.shape[1] * constant - power * tails
            return np.where(log_scale < most, fit, -np.inf)

        self.log_excess = self._metropolis(self.log_excess, log_density)
        nu = 1 + np.exp(self.log_excess)[:, np.newaxis]
        self.log_scale = line - _RIDGE / nu[:, 0]
        distance = squares / np.exp(2 * self.log_scale)[:, np.newaxis]
        self.weight = self.rng.standard_gamma((nu + 1) / 2, self.shape) * 2 / (nu + distance)

    def _metropolis(
        self, value: FloatArray, log_density: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        """A random walk that tries steps from narrow to wide, and so needs no tuning."""
        height = None
        for step in self.steps:
            proposed = value + step * self.rng.standard_normal(len(value))
            if height is None:  # on arrays this small, one call for both takes no longer
                height, reached = log_density(np.array([value, proposed]))
            else:
                reached = log_density(proposed)
            accept = reached > height - self.rng.standard_exponential(len(value))
            value, height = np.where(accept, proposed, value), np.where(accept, reached, height)
        return value


@functools.cache
def _prior_of_log_excess() -> tuple[FloatArray, FloatArray]:
    """The log density of ``log(nu - 1)`` on a grid, its shape and rate integrated out."""
    nodes, weights = np.polynomial.legendre.leggauss(24)
    shape, rate = (low + (high - low) * (nodes + 1) / 2 for low, high in (NU_SHAPE, NU_RATE))
    shape, grid = shape[:, np.newaxis], np.linspace(-25, 7, 1601)
    logs = grid[:, np.newaxis, np.newaxis] + np.log(rate)
    terms = shape * logs - np.exp(logs) - gammaln(shape)
    return grid, logsumexp(terms, axis=(1, 2), b=np.outer(weights, weights))


def r_hat(draws: FloatArray) -> float:
    """Rank-normalised split R-hat: the larger of those for location and for spread."""
    ratios = []
    for values in (draws, np.abs(draws - np.median(draws))):
        within, total = _variances(_normal_halves(values))
        ratios.append(total / within if within else np.inf)
    return float(np.sqrt(max(ratios)))


def effective_size(draws: FloatArray) -> float:
    """The bulk effective sample size, by Geyer's initial monotone sequence."""
    halves = _normal_halves(draws)
    n, (within, total) = len(halves), _variances(halves)
    length = scipy.fft.next_fast_len(2 * n)
    spectrum = np.abs(scipy.fft.rfft(halves - halves.mean(axis=0), length, axis=0)) ** 2
    covariance = scipy.fft.irfft(spectrum.mean(axis=1), length)[: n - n % 2] / (n - 1)
    paired = (1 - (within - covariance) / total).reshape(-1, 2).sum(axis=1)
    time = 2 * np.maximum(np.minimum.accumulate(paired), 0).sum() - 1
    return float(halves.size / max(time, 1 / np.log10(halves.size)))


def _normal_halves(draws: FloatArray) -> FloatArray:
    half = len(draws) // 2
    halves = np.hstack([draws[:half], draws[-half:]])
    return np.asarray(
        ndtri((scipy.stats.rankdata(halves) - 0.375) / (halves.size + 0.25)).reshape(half, -1)
    )


def _variances(chains: FloatArray) -> tuple[float, float]:
    """Within chains, and overall."""
    n, within = len(chains), float(chains.var(axis=0, ddof=1).mean())
    return within, within * (n - 1) / n + float(chains.mean(axis=0).var(ddof=1))
