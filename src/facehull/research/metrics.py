"""Metrics, as functions of arrays of scores. A face that was not found has scores of minus infinity."""

from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix

RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.2f} ({100 * self.low:.2f} to {100 * self.high:.2f})"


def share_by_people(hits: Indices, people: Indices) -> Estimate:
    """The mean of `hits`. People are resampled, not photos, since one person's photos succeed or fail together."""
    person = np.unique(people, return_inverse=True)[1]
    totals, counts = np.bincount(person, hits), np.bincount(person)
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.quantile(totals[draws].sum(1) / counts[draws].sum(1), (0.025, 0.975))
    if low == high and low in (0, 1):  # Resampling cannot show what never happened, but the exact binomial bound can.
        unseen = 1 - 0.025 ** (1 / len(hits))
        low, high = max(low - unseen, 0), min(high + unseen, 1)
    return Estimate(float(np.mean(hits)), float(low), float(high))


def true_ranks(scores: Matrix, labels: Indices) -> Indices:
    """Where the right person comes, from 1. A tie counts against."""
    return (scores >= scores[np.arange(len(labels)), labels][:, None]).sum(1)


def cumulative_match(ranks: Indices, people: int) -> Matrix:
    return np.bincount(ranks, minlength=people + 1)[1:].cumsum() / len(ranks)


def accept_rates(wanted: Matrix, unwanted: Matrix) -> tuple[Matrix, Matrix]:
    """The ROC: the shares of unwanted and of wanted scores accepted, as the threshold falls past each score."""
    both = np.concatenate([wanted, unwanted])
    thresholds = np.append(np.inf, np.unique(both[np.isfinite(both)])[::-1])
    false, true = (1 - np.searchsorted(np.sort(scores), thresholds) / len(scores) for scores in (unwanted, wanted))
    return false, true


def equal_error_rate(same: Matrix, different: Matrix) -> float:
    false, true = (np.append(rates, 1) for rates in accept_rates(same, different))
    return float(np.interp(0, false - (1 - true), false))


def threshold_for(unwanted: Matrix, rate: float) -> float:
    """The score that no more than this share of the unwanted ones exceed."""
    return float(np.sort(unwanted)[::-1][int(rate * len(unwanted))]) if rate < 1 else -np.inf


def fold_accuracy(scores: Matrix, same: Indices, folds: Indices) -> Estimate:
    """LFW's protocol: each fold is judged by the threshold that is best on the others."""
    from scipy.stats import t

    accuracies = []
    for fold in np.unique(folds):
        test = folds == fold
        accuracies.append(np.mean((scores[test] > _best_threshold(scores[~test], same[~test])) == same[test]))
    mean = float(np.mean(accuracies))
    margin = float(t.ppf(0.975, len(accuracies) - 1) * np.std(accuracies, ddof=1) / np.sqrt(len(accuracies)))
    return Estimate(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))


def _best_threshold(scores: Matrix, same: Indices) -> float:
    values = np.unique(scores[np.isfinite(scores)])
    candidates = np.concatenate([[-1e30], (values[1:] + values[:-1]) / 2, [1e30]])
    missed = np.searchsorted(np.sort(scores[same]), candidates, side="right")
    rejected = np.searchsorted(np.sort(scores[~same]), candidates, side="right")
    return float(candidates[np.argmax(rejected - missed)])
