"""SGD with a fixed step, as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from sgdrepro.errors import UserError
from sgdrepro.estimating import LinearEstimator
from sgdrepro.sampling import log_checkpoints
from sgdrepro.separable import sgd
from sgdrepro.separable.batches import Schedule
from sgdrepro.separable.bounds import eq4_step
from sgdrepro.separable.losses import LOSSES
from sgdrepro.separable.margin import fold, max_margin
from sgdrepro.separable.tabular import TableGeometry, default_step

_AUTO_VISITS, _AUTO_MIN_EPOCHS = 200_000, 5
_CHECKPOINTS = log_checkpoints(10**15)


class FixedRateSGDClassifier(ClassifierMixin, LinearEstimator):
    """A linear classifier of two classes, by Nacson, Srebro and Soudry's eq. 3: no penalty, no decay.

    On separable data the weights grow without end and turn towards the max-margin direction, like 1/log t. On
    other data they keep moving, by an amount that grows with the step. The features are not scaled, since
    that would change the margin.

    Parameters
    ----------
    loss : "logistic", "exponential", "probit" or "sigmoidal"
    step : float, "auto" or "eq4"
        η, on the minibatch's summed gradient. "auto" is a quarter of one over a minibatch's smoothness.
        "eq4" is the limit of the steps that Theorem 1 covers; it needs separable data, and is far smaller.
    batch_size : int
    n_epochs : int or "auto"
        "auto" visits 200,000 rows, in five epochs at least.
    sampling : "reshuffle", "round_robin", "replacement", or lists of row numbers that partition the rows
    momentum : float
    fit_intercept : bool
        Append a 1 to each row. Its weight counts in the norm, and so in the margin.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_, coef_, intercept_ : as in scikit-learn.
    step_, n_steps_ : the η that was used, and the steps so far.
    """

    def __init__(
        self,
        loss: str = "logistic",
        *,
        step: float | str = "auto",
        batch_size: int = 1,
        n_epochs: int | str = "auto",
        sampling: Any = "reshuffle",
        momentum: float = 0.0,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.loss = loss
        self.step = step
        self.batch_size = batch_size
        self.n_epochs = n_epochs
        self.sampling = sampling
        self.momentum = momentum
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        self._forget()
        X, y = self._checked(X, y, reset=True)
        self.classes_ = _two_classes(y)
        schedule = Schedule(len(y), self.batch_size, self.sampling, self._seed())
        if self.sampling == "replacement":  # it may never draw the row
            self._require_finite(X)
        epochs = max(_AUTO_VISITS // len(y), _AUTO_MIN_EPOCHS) if self.n_epochs == "auto" else self.n_epochs
        return self._advance(X, y, schedule, int(epochs))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over these rows, in order. The first call fixes the step, and both classes."""
        first = not self.__sklearn_is_fitted__()
        X, y = self._checked(X, y, reset=first)
        if first:
            self.classes_ = _two_classes(y if classes is None else np.asarray(classes))
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise UserError(f"classes is {classes!r}, and was {self.classes_!r} in the first call")
        return self._advance(X, y, Schedule(len(y), self.batch_size, "round_robin"), 1)

    def decision_function(self, X: Any) -> np.ndarray:
        return self._features(X) @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    @available_if(lambda self: self.loss == "logistic")
    def predict_proba(self, X: Any) -> np.ndarray:
        """On separable data these tend to 0 and 1, and are not calibrated."""
        return expit(self.decision_function(X)[:, None] * [-1, 1])

    def history(self, X: Any, y: Any) -> dict[str, np.ndarray]:
        """At the log-spaced steps `t`, measured on these rows: the summed `loss`, the `norm`, the `angle`
        1 − cos to the max-margin direction, and the `margin_gap`. The last two are NaN if there is no margin.

        A fit keeps only the weights, so that it never pays for the max margin.
        """
        check_is_fitted(self)
        X, y = self._checked(X, y, reset=False)
        geometry = TableGeometry.of(fold(self._with_ones(X), self._signs(y)))
        path = self._path | {self.n_steps_: self._state.w[0]}
        return {"t": np.array(list(path))} | geometry.measure(np.array(list(path.values())), self.loss)

    def _checked(self, X: Any, y: Any, *, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        if self.loss not in list(LOSSES):
            raise UserError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}")
        if not (isinstance(self.momentum, Real) and 0 <= float(self.momentum) < 1):
            raise UserError(f"momentum must be at least 0 and below 1, not {self.momentum!r}")
        self._require_positive("step", "auto", "eq4")
        self._require_positive("batch_size", whole=True)
        self._require_positive("n_epochs", "auto", whole=True)
        return self._rows(X, y, reset=reset)

    def _with_ones(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([X, np.ones(len(X))]) if self.fit_intercept else X

    def _signs(self, y: np.ndarray) -> np.ndarray:
        negative, positive = (y == label for label in self.classes_)
        if not (known := negative | positive).all():
            row = int(known.argmin())
            raise UserError(f"y is {y.tolist()[row]!r} in row {row}, and the classes are {self.classes_.tolist()}")
        return np.subtract(positive, negative, dtype=float)

    def _advance(self, X: np.ndarray, y: np.ndarray, schedule: Schedule, epochs: int) -> Self:
        rows, signs = self._with_ones(X), self._signs(y)
        if not self.__sklearn_is_fitted__():
            if isinstance(self.step, str):
                self._require_finite(X)
            self.step_ = self._step(rows, signs, schedule)
            self._state, self.n_steps_ = sgd.State.at(np.zeros(rows.shape[1])), 0
            self._path: dict[int, np.ndarray] = {}
        state, trace = sgd.advance(
            replace(self._state, steps=0),  # each chunk starts at its own first batch
            [sgd.Method(self.step_, self.loss, self.momentum)],
            rows,
            schedule,
            epochs * schedule.K,
            y=signs,
            checkpoints=_CHECKPOINTS - self.n_steps_,
        )
        if not np.isfinite(state.w).all():
            self._require_finite(X)
            raise UserError(f"SGD diverged with the step {self.step_:.3g}. Lower it, or scale the features.")
        self._path = self._path | dict(zip((trace.steps + self.n_steps_).tolist(), trace.w[:, 0], strict=True))
        self._state, self.n_steps_ = state, self.n_steps_ + state.steps
        self.coef_ = state.w[:, : X.shape[1]].copy()
        self.intercept_ = state.w[:, -1].copy() if self.fit_intercept else np.zeros(1)
        return self

    def _step(self, rows: np.ndarray, signs: np.ndarray, schedule: Schedule) -> float:
        if not isinstance(self.step, str):
            return float(self.step)
        loss = LOSSES[self.loss]
        if self.step == "eq4":
            beta = loss.smoothness(len(rows) * loss.value(0))
            return eq4_step(schedule.K, beta, float(np.linalg.norm(rows, 2)), max_margin(rows, signs).margin)
        return default_step(rows, self.loss, schedule.largest_batch)


def _two_classes(y: np.ndarray) -> np.ndarray:
    """Found by comparison, since sorting all the labels would take longer than an epoch."""
    is_first = y == y[0]
    pair = y[[0, is_first.argmin()]]
    labels = pair if (is_first | (y == pair[1])).all() else y
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) > 2:
        raise UserError(f"Only binary classification is supported, and y has {len(classes)} classes")
    if len(classes) < 2:
        raise UserError("y has only one class, and two are needed; partial_fit takes them as `classes`")
    return classes
