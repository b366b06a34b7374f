"""The measures of probabilities. They are no ratio of sums, so they come without intervals."""

import numpy as np
from numpy.typing import ArrayLike

_BINS = 10


def calibration_error(confidence: ArrayLike, is_right: ArrayLike) -> float:
    """The mean gap between an answer's confidence and how often it is right, in ten equal bins."""
    stated = np.asarray(confidence, np.float64)
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, stated - np.asarray(is_right))
    return float(np.abs(gaps).sum() / max(len(stated), 1))


def auc(probabilities: ArrayLike, is_positive: ArrayLike) -> float | None:
    """The area under the ROC curve; ``None`` with only one class."""
    from sklearn.metrics import roc_auc_score

    has_both = len(np.unique(np.asarray(is_positive))) > 1
    return float(roc_auc_score(is_positive, probabilities)) if has_both else None
