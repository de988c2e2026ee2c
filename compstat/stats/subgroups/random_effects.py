"""The random-effects summary of one quantity over sampled subgroups, such as hospitals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from scipy import special

from compstat.core.validation import FloatArray
from compstat.stats.inference import critical_value
from compstat.stats.subgroups.heterogeneity import Measured, pooled_variances
from compstat.stats.testset.contrast import Limits

FEWEST_SITES = 3  # the prediction interval has two degrees of freedom less
_POOLED_DF = 50  # the weight of the pooled variance beside a site's own


@dataclass(frozen=True)
class Link:
    """A scale without limits: the logit between two, or the log of the distance from one."""

    limits: Limits = (-math.inf, math.inf)

    @property
    def name(self) -> str:
        """``"identity"``, ``"log"`` or ``"logit"``."""
        return ("identity", "log", "logit")[sum(map(math.isfinite, self.limits))]

    def holds(self, values: FloatArray) -> bool:
        """Whether all the values lie strictly between the limits."""
        return bool(((self.limits[0] < values) & (values < self.limits[1])).all())

    def forward(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The values on this scale, and the slope of the transformation there."""
        if self.name == "identity":
            return values, np.ones_like(values)
        above, below = values - self.limits[0], self.limits[1] - values
        logs = np.log(np.where(np.isinf(above), 1, above) / np.where(np.isinf(below), 1, below))
        return logs, 1 / above + 1 / below

    def back(self, values: FloatArray) -> FloatArray:
        """The inverse of `forward`."""
        least, greatest = self.limits
        if self.name == "logit":
            return np.asarray(least + (greatest - least) * special.expit(values))
        with np.errstate(over="ignore"):
            if math.isfinite(least):
                return least + np.exp(values)
            return greatest - np.exp(-values) if math.isfinite(greatest) else values


def on_scale(sites: Sequence[Measured], link: Link) -> tuple[FloatArray, FloatArray]:
    """Each site's single estimate on the scale of the summary, and its variance there.

    A site's own variance is moved towards the pooled one, the more the fewer units carry it.
    Otherwise a small site that happened to show little variance would outweigh the others.
    """
    values = np.array([site.estimates[0] for site in sites])
    if link.name == "logit":  # half a case keeps a perfect score finite
        least, greatest = link.limits
        margin = (greatest - least) / (2 * np.array([site.df + 2 for site in sites]))
        values = np.where(values <= least, least + margin, values)
        values = np.where(values >= greatest, greatest - margin, values)
    values, slopes = link.forward(values)
    own = np.array([site.variance for site in sites]) * slopes**2
    df = np.array([_effective_df(site) for site in sites])
    return values, (df * own + _POOLED_DF * pooled_variances(sites, own)) / (df + _POOLED_DF)


def _effective_df(site: Measured) -> float:
    """Satterthwaite's, from how evenly the units add to the variance."""
    if not site.variance:
        return 0.0
    return min(site.df, 1 / float(((site.errors**2 / site.variance) ** 2).sum()))


def random_effects(values: FloatArray, variances: FloatArray, level: float) -> dict[str, float]:
    """The mean over sites with its interval, the interval of a new site, ``tau2`` and ``i2``.

    The variance between sites is Paule and Mandel's, and the interval of I² is the Q-profile
    (Viechtbauer, 2007). The mean's interval is Hartung and Knapp's, with their factor no less than
    one, and the prediction interval that of Higgins, Thompson and Spiegelhalter (2009).
    """
    k, alpha = len(values), 1 - level
    targets = (k - 1, *special.chdtri(k - 1, [alpha / 2, 1 - alpha / 2]))
    taus = np.array([_tau2_at(target, values, variances) for target in targets])
    tau2, precisions = float(taus[0]), 1 / variances
    typical = (k - 1) * precisions.sum() / (precisions.sum() ** 2 - (precisions**2).sum())
    weights = 1 / (variances + tau2)
    # At this tau² Hartung and Knapp's factor is at most one, so only their t quantile remains.
    mean, variance = float(np.average(values, weights=weights)), 1 / float(weights.sum())
    margin = critical_value(alpha, k - 1, "two-sided") * math.sqrt(variance)
    reach = critical_value(alpha, k - 2, "two-sided") * math.sqrt(variance + tau2)
    return {
        "estimate": mean,
        "conf_low": mean - margin,
        "conf_high": mean + margin,
        "pred_low": mean - reach,
        "pred_high": mean + reach,
        "tau2": tau2,
        **dict(zip(("i2", "i2_low", "i2_high"), (taus / (taus + typical)).tolist(), strict=True)),
    }


def _tau2_at(target: float, values: FloatArray, variances: FloatArray) -> float:
    """The variance between sites at which the weighted sum of squares falls to the target."""

    def excess(tau2: float) -> float:
        weights = 1 / (variances + tau2)
        return float(weights @ (values - np.average(values, weights=weights)) ** 2) - target

    if excess(0) <= 0:
        return 0.0
    most = 2 * len(values) * float(values.var()) / target
    return float(scipy.optimize.brentq(excess, 0, most, xtol=1e-14 * most))
