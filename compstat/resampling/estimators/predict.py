"""What is taken from a fitted estimator: its predictions, and the choice of a search."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from compstat.core.run import Fit, Tuning
from compstat.core.validation import AnyArray, FloatArray
from compstat.resampling.estimators.cloning import scoring_name
from compstat.resampling.estimators.parts import final_step
from compstat.resampling.runner.capture import captured_warnings
from compstat.resampling.sampling import count_rows

# These predict the most probable class by definition, so one call gives labels and scores.
_PREDICT_MOST_PROBABLE = (
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    KNeighborsClassifier,
    RandomForestClassifier,
)


def predict(estimator: Any, X: Any, classes: AnyArray | None, positive: Any) -> Fit:
    """Predict the rows of ``X``. Predicted classes are given as positions in ``classes``."""
    n_rows = count_rows(X)
    if classes is None:
        values = _one_a_row(estimator.predict(X), n_rows).astype(np.float64)
        return Fit(labels=_finite(values, "predict"))
    estimator, X = _through_pipeline(estimator, X)  # transform once for both labels and scores
    probabilities = _offers(estimator, "predict_proba")
    method = "predict_proba" if probabilities else "decision_function"
    scores = None
    if _offers(estimator, method):
        scores = _finite(np.asarray(getattr(estimator, method)(X), dtype=np.float64), method)
    if scores is not None and type(estimator) in _PREDICT_MOST_PROBABLE:
        labels = estimator.classes_[scores.argmax(axis=1)]
    else:
        labels = _one_a_row(estimator.predict(X), n_rows)
    codes = _positions(labels, classes)
    if scores is not None and not _scores_pairs_of_classes(estimator, probabilities):
        known = _positions(np.asarray(getattr(estimator, "classes_", classes)), classes)
        scores = _by_class(scores, known, len(classes), probabilities)
    else:
        scores = None
    if scores is not None and len(classes) == 2:
        scores = scores[:, int(classes[1] == positive)].copy()
    return Fit(labels=codes, scores=scores, probabilities=probabilities and scores is not None)


def _through_pipeline(estimator: Any, X: Any) -> tuple[Any, Any]:
    while type(estimator) is Pipeline:
        *transformers, estimator = (step for _, step in estimator.steps)
        for transformer in transformers:
            X = X if transformer in (None, "passthrough") else transformer.transform(X)
    return estimator, X


def _offers(estimator: Any, method: str) -> bool:
    """Optuna's search has every method, whether or not the model that it chose does."""
    chosen = getattr(estimator, "best_estimator_", estimator)
    return hasattr(estimator, method) and hasattr(chosen, method)


def _one_a_row(predicted: Any, n_rows: int) -> AnyArray:
    array = np.asarray(predicted)
    if array.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"predict returned shape {array.shape} for {n_rows:,} rows.")
    return array.reshape(n_rows)


def _finite(values: FloatArray, method: str) -> FloatArray:
    if not np.isfinite(values).all():
        raise ValueError(f"{method} returned {values[~np.isfinite(values)][0]}.")
    return values


def _positions(labels: AnyArray, classes: AnyArray) -> AnyArray:
    if classes.dtype.kind in "US":
        labels = labels.astype(classes.dtype.kind)
    positions = classes[:-1].searchsorted(labels)
    foreign = classes[positions] != labels
    if np.count_nonzero(foreign):
        raise ValueError(
            f"The model predicted {labels[foreign].tolist()[0]!r}, which is not a class of y. "
            "If it is a regressor, let it inherit scikit-learn's RegressorMixin."
        )
    return positions.astype(np.min_scalar_type(len(classes)))


def _scores_pairs_of_classes(estimator: Any, probabilities: bool) -> bool:
    """Whether the scores are one-vs-one: of three classes, their shape does not show it."""
    chosen = final_step(getattr(estimator, "best_estimator_", estimator))
    one_vs_one = getattr(chosen, "decision_function_shape", None) == "ovo"
    return one_vs_one and not probabilities and len(chosen.classes_) > 2


def _by_class(
    scores: FloatArray, known: AnyArray, n_classes: int, probabilities: bool
) -> FloatArray | None:
    """One column for each class of the dataset; the model saw only those in ``known``."""
    if len(known) == 2 and scores.shape[1:] in ((), (1,)):
        second = scores.reshape(-1)
        scores = np.column_stack([1 - second if probabilities else -second, second])
    # A class that was not trained on has probability 0, but no decision value.
    if scores.shape[1:] != (len(known),) or (len(known) < n_classes and not probabilities):
        return None
    columns = np.zeros((len(scores), n_classes))
    columns[:, known] = scores
    return columns


def tuning_of(estimator: Any, X_test: Callable[[], Any], y_test: AnyArray) -> Tuning | None:
    """What a fitted search chose, also as the last step of a pipeline; else None."""
    search = final_step(estimator)
    if not hasattr(search, "best_params_"):
        return None
    outer_score = math.nan
    # Nobody asked for this score, so where it is undefined it must neither fail nor warn.
    with suppress(Exception), captured_warnings(()):
        scored, X = _through_pipeline(estimator, X_test())
        outer_score = float(scored.score(X, y_test))
    return Tuning(
        params=_plain(search.best_params_),
        inner_score=float(getattr(search, "best_score_", math.nan)),
        outer_score=outer_score,
        scoring=scoring_name(search),
    )


def _plain(value: Any) -> Any:
    """A parameter as plain data, which can be stored and does not hold on to a fitted model."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if value is None or type(value) in (bool, int, float, str):
        return value
    return getattr(value, "__name__", None) or " ".join(repr(value).split())
