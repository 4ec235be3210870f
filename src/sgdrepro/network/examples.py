"""Labelled examples, and the softmax loss on them."""

from typing import NamedTuple

import numpy as np

from sgdrepro.errors import UserError


class Examples(NamedTuple):
    inputs: np.ndarray
    labels: np.ndarray  # 0, 1, …

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(self.inputs[rows], self.labels[rows])

    def subset(self, size: int | None, rng: np.random.Generator, setting: str) -> "Examples":
        """`size` examples at random, or all of them. An error names the `setting` that asked for too many."""
        if size is None:
            return self
        if size > len(self.labels):
            raise UserError(f"{setting} is {size:,}, but there are only {len(self.labels):,} such examples")
        return self.take(rng.permutation(len(self.labels))[:size])


class Score(NamedTuple):
    loss: float  # the mean cross-entropy
    error: float  # the share misclassified


def cross_entropy(logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each example's loss, and its gradient in the logits. Both keep their digits where the loss is tiny."""
    rows = np.arange(len(labels))
    shifted = logits - logits.max(axis=1, keepdims=True)
    gradient = np.exp(shifted)
    own = gradient[rows, labels]
    gradient[rows, labels] = 0
    rivals = gradient.sum(axis=1)
    gradient[rows, labels] = -rivals
    gradient /= (own + rivals)[:, None]
    return np.log1p(own - 1 + rivals) - shifted[rows, labels], gradient


def score(logits: np.ndarray, labels: np.ndarray) -> Score:
    losses, _ = cross_entropy(logits, labels)
    return Score(float(losses.mean()), float(np.mean(logits.argmax(axis=1) != labels)))
