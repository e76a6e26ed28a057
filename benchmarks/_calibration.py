"""What the benchmarks of the Bayesian theories share."""

import sys
from collections.abc import Iterable

import numpy as np

FULL = "--full" in sys.argv
WORLDS = 10_000
TARGET = "under 0.03"
BAYES = {"observer": {"kind": "bayes"}}


def table(*rows: Iterable[object]) -> None:
    head, *body = [[str(cell) for cell in row] for row in rows]
    for row in (head, ["---"] * len(head), *body):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def calibration_error(claims: list[tuple[float, bool]]) -> str:
    """The expected calibration error in ten bins, of probabilities and whether each came true."""
    probability, true = np.array(claims).T
    gaps = np.bincount(np.minimum(probability * 10, 9).astype(int), probability - true)
    return f"{np.abs(gaps).sum() / len(claims):.4f}"
