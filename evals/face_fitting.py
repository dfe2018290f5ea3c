"""Fits the heads that mindgate ships for feelings, gestures and the guard."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from mindgate.evals import face_examples
from mindgate.evals.face_examples import Labelled
from mindgate.evals.harness import with_progress
from mindgate.files import replacing
from mindgate.inference.encoders import Floats
from mindgate.inference.models import Models
from mindgate.nodes.read.guard import HARMLESS, SUSPECT
from mindgate.nodes.read.text_head import WORD_SLOTS, TextHead, meanings, word_slots

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
LARGE = "sentence-transformers/all-mpnet-base-v2"

_BATCH = 256
_STEPS = 100


def fit_heads(models: Models, comments: list[Labelled]) -> Iterator[tuple[str, TextHead]]:
    """Each head and its name. `comments` are labelled with their emotions."""
    yield from fit_gestures(models)
    yield from fit_guard(models, comments)
    yield from fit_feelings(models, comments)


def fit_gestures(models: Models) -> Iterator[tuple[str, TextHead]]:
    yield "gestures", fit(models, [SMALL], face_examples.written("gestures", 3), 5, 5)
    yield "gesture_names", fit(models, [SMALL], face_examples.written("gesture_names", 1), 40, 15)


def fit_guard(models: Models, comments: list[Labelled]) -> Iterator[tuple[str, TextHead]]:
    """The second head learns from the texts that the first can't clear by a wide margin.

    The first is surer of its own examples than it will be of new text.
    """
    rows = face_examples.for_guard(comments)
    quick = fit(models, [SMALL], rows, 3, 3)
    yield "guard_quick", quick
    suspect = [row for row in rows if 1 - quick.chances(models, row.text)[HARMLESS] >= SUSPECT / 3]
    yield "guard", fit(models, [SMALL, LARGE], suspect, 3, 2)


def fit_feelings(models: Models, comments: list[Labelled]) -> Iterator[tuple[str, TextHead]]:
    rows = [*comments, *face_examples.written("feelings", 8), *face_examples.plain_questions()]
    yield "feelings", fit(models, [SMALL], rows, 1, 2, balance=0.5)


def fit(
    models: Models,
    encoders: list[str],
    rows: Sequence[Labelled],
    trust_in_meaning: float,
    trust_in_words: float,
    balance: float = 0,
) -> TextHead:
    """Logistic regression, with a penalty of its own for each kind of feature.

    With a `balance` of 1 all labels weigh the same, and with 0 all rows do.
    """
    texts = [row.text for row in rows]
    labels, answers, counts = np.unique(
        [row.label for row in rows], return_inverse=True, return_counts=True
    )
    weights = (counts.mean() / counts[answers]) ** balance
    loaded = [models.encoder(name) for name in encoders]
    starts = with_progress(range(0, len(texts), _BATCH), "Encoding")
    dense = np.concatenate([meanings(loaded, texts[at : at + _BATCH]) for at in starts])
    centre, words = dense.mean(axis=0), _word_matrix(texts)
    used = np.unique(words.indices)
    dense_scale, word_scale = trust_in_meaning**0.5, trust_in_words**0.5
    solved = _solve(
        (dense - centre) * dense_scale,
        words[:, used] * word_scale,
        np.eye(len(labels), dtype=np.float32)[answers],
        (weights / weights.mean()).astype(np.float32),
    )
    by_meaning = solved[: len(centre)] * dense_scale
    by_word = np.zeros((WORD_SLOTS, len(labels)), np.float32)
    by_word[used] = solved[len(centre) : -1] * word_scale
    bias = solved[-1] - centre @ by_meaning
    return TextHead(labels.tolist(), encoders, by_meaning, by_word, bias)


def save(head: TextHead, path: Path) -> None:
    arrays = vars(head) | {"by_word": head.by_word.astype(np.float16)}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _word_matrix(texts: Sequence[str]) -> csr_matrix:
    rows = [word_slots(text) for text in texts]
    values = np.array([weight for slots, weight in rows for _ in slots], np.float32)
    columns = [slot for slots, _ in rows for slot in slots]
    ends = np.cumsum([0, *(len(slots) for slots, _ in rows)])
    return csr_matrix((values, columns, ends), shape=(len(texts), WORD_SLOTS))


def _solve(dense: Floats, sparse: csr_matrix, answers: Floats, weights: Floats) -> Floats:
    """A row for each feature, then the bias. scikit-learn would need all features as one kind."""
    width, labels = dense.shape[1], answers.shape[1]

    def loss_and_slope(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        found = flat.astype(np.float32).reshape(-1, labels)
        logits = dense @ found[:width] + sparse @ found[width:-1] + found[-1]
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        errors = (np.exp(logits) - answers) * weights[:, None]
        slope = np.concatenate([dense.T @ errors, sparse.T @ errors, errors.sum(axis=0)[None]])
        slope[:-1] += found[:-1]
        surprise = -(logits * answers * weights[:, None]).sum(dtype=np.float64)
        return surprise + (flat[:-labels] ** 2).sum() / 2, slope.ravel().astype(np.float64)

    start = np.zeros((width + sparse.shape[1] + 1) * labels)
    best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    solved: Floats = best.x.reshape(-1, labels).astype(np.float32)
    return solved
