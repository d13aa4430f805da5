"""Statistics, as pure functions. What is undefined is None."""

from collections.abc import Sequence, Set
from math import ceil, comb, sqrt, tanh
from statistics import NormalDist
from typing import NamedTuple

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)


def wilson_interval(passed: int, total: int) -> tuple[float, float] | None:
    """Wilson's 95% score interval: (x + z²/2 ± z·√(x(n - x)/n + z²/4)) / (n + z²)."""
    if not total:
        return None
    centre = passed + _Z**2 / 2
    margin = _Z * sqrt(passed * (total - passed) / total + _Z**2 / 4)
    low, high = ((centre + side * margin) / (total + _Z**2) for side in (-1, 1))
    return low if passed else 0.0, high if passed < total else 1.0


def pass_at_k(passed: int, runs: int, k: int) -> float | None:
    """The unbiased chance that at least one of k runs passes: 1 - C(n - c, k) / C(n, k)."""
    return 1 - comb(runs - passed, k) / comb(runs, k) if k <= runs else None


def pass_hat_k(passed: int, runs: int, k: int) -> float | None:
    """The unbiased chance that all of k runs pass: C(c, k) / C(n, k)."""
    return comb(passed, k) / comb(runs, k) if k <= runs else None


def z_test(passed_a: int, total_a: int, passed_b: int, total_b: int) -> float | None:
    """The two-sided p-value of the pooled two-proportion z-test."""
    if not (total_a and total_b and 0 < passed_a + passed_b < total_a + total_b):
        return None
    pooled = (passed_a + passed_b) / (total_a + total_b)
    error = sqrt(pooled * (1 - pooled) * (1 / total_a + 1 / total_b))
    return 2 * _NORMAL.cdf(-abs(passed_a / total_a - passed_b / total_b) / error)


def fisher_test(passed_a: int, total_a: int, passed_b: int, total_b: int) -> float | None:
    """The two-sided p-value of Fisher's exact test."""
    # SciPy takes longer to import than a whole grading takes to run.
    from scipy.stats import fisher_exact

    if not (total_a and total_b):
        return None
    table = [[passed_a, total_a - passed_a], [passed_b, total_b - passed_b]]
    return float(fisher_exact(table).pvalue)


def sign_test(better: int, worse: int) -> float | None:
    """The two-sided p-value of the exact sign test: twice the smaller binomial tail at p = ½."""
    from scipy.special import bdtr

    if not better + worse:
        return None
    return min(1.0, 2 * float(bdtr(min(better, worse), better + worse, 0.5)))


def tasks_needed(rate_a: float, rate_b: float, power: float = 0.8) -> int | None:
    """Tasks a side for a two-sided z-test at 5% to tell the rates apart with this power.

    n = ((z·√(2·p̄·q̄) + z_power·√(p₁q₁ + p₂q₂)) / (p₁ - p₂))²
    """
    if rate_a == rate_b:
        return None
    mean = (rate_a + rate_b) / 2
    null = _Z * sqrt(2 * mean * (1 - mean))
    alternative = _NORMAL.inv_cdf(power) * sqrt(rate_a * (1 - rate_a) + rate_b * (1 - rate_b))
    return ceil(((null + alternative) / (rate_a - rate_b)) ** 2)


def paired_tasks_needed(better: int, worse: int, tasks: int, power: float = 0.8) -> int | None:
    """Tasks for a two-sided sign test at 5% to have this power, if as many keep moving each way.

    With d the share that moved and δ the net share, this is Connor's
    n = ((z·√d + z_power·√(d - δ²)) / δ)², plus 2/δ because the exact test is discrete.
    """
    if better == worse:
        return None
    moved, net = (better + worse) / tasks, abs(better - worse) / tasks
    spread = _NORMAL.inv_cdf(power) * sqrt(max(moved - net**2, 0))
    return max(ceil(((_Z * sqrt(moved) + spread) / net) ** 2 + 2 / net), 6)


def expected_best(draws: int) -> float:
    """The mean of the largest of n standard normal draws, by Blom: Φ⁻¹((n - 3/8) / (n + 1/4))."""
    return _NORMAL.inv_cdf((draws - 0.375) / (draws + 0.25))


class Kappa(NamedTuple):
    value: float
    low: float
    high: float


def cohens_kappa(table: Sequence[Sequence[int]]) -> Kappa | None:
    """κ = (agreed - chance) / (1 - chance), with Fleiss, Cohen and Everitt's 95% interval.

    That interval is for large samples: it can reach past ±1, and has no width if all agree.
    """
    total, places = sum(map(sum, table)), range(len(table))
    if not total or total in (table[i][i] for i in places):
        return None
    p = [[cell / total for cell in row] for row in table]
    rows, columns = [sum(row) for row in p], [sum(column) for column in zip(*p, strict=True)]
    chance = sum(rows[i] * columns[i] for i in places)
    kappa = (sum(p[i][i] for i in places) - chance) / (1 - chance)
    spread = sum(
        p[i][j] * ((i == j) - (columns[i] + rows[j]) * (1 - kappa)) ** 2
        for i in places
        for j in places
    )
    variance = (spread - (kappa - chance * (1 - kappa)) ** 2) / (1 - chance) ** 2 / total
    margin = _Z * sqrt(max(variance, 0))
    return Kappa(kappa, kappa - margin, kappa + margin)


def is_clearly_negative(r: float | None, pairs: int) -> bool:
    """Whether the 95% interval of Fisher's z = atanh(r) ± 1.96/√(n - 3) lies below 0."""
    return r is not None and pairs > 3 and r < -tanh(_Z / sqrt(pairs - 3))


def jaccard(one: Set[str], other: Set[str]) -> float:
    """Jaccard's index: the share of their union that both hold. Two empty sets are alike."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1
