"""Prints the polynomials of engine/kernels/cpu/simd/math-inl.h, and their errors.

It needs NumPy.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

POINTS = 4001
LAWSON_ITERATIONS = 3000
GELU_LIMIT = 6


def _minimax(x: Floats, y: Floats, weights: Floats, degree: int) -> Floats:
    """Minimises the largest weighted error, and is exact at x[0], which is 0.

    This is Lawson's algorithm: least squares, with the emphasis moved each time
    towards the points where the error was large.
    """
    powers = x[:, None] ** np.arange(1, degree + 1)
    emphasis = np.ones_like(x)
    for _ in range(LAWSON_ITERATIONS):
        scale = weights * np.sqrt(emphasis)
        terms = np.linalg.lstsq(powers * scale[:, None], (y - y[0]) * scale)[0]
        emphasis *= np.abs(weights * (powers @ terms + y[0] - y))
        emphasis /= emphasis.sum()
    return np.array([y[0], *terms], dtype=np.float32).astype(np.float64)


def _print(name: str, coefficients: Floats, error: float) -> None:
    terms = ", ".join(f"{term:.9g}f" for term in coefficients[1:])
    print(f"{name}, error {error:.1e}: {{{coefficients[0]:g}, {terms}}}")


def _fit_exp2(degree: int) -> None:
    """Fits 2^x on [0, 1], for the least relative error."""
    x = np.linspace(0, 1, POINTS)
    coefficients = _minimax(x, 2**x, 2**-x, degree)
    error = np.abs(polyval(x, coefficients) / 2**x - 1).max()
    _print(f"exp2 of degree {degree}", coefficients, error)


def _fit_gelu(degree: int) -> None:
    """Fits log2 Phi(-x), for the least absolute error in x Phi(-x)."""
    x = np.linspace(0, GELU_LIMIT, POINTS)
    tail = np.array([math.erfc(each / math.sqrt(2)) / 2 for each in x])
    coefficients = _minimax(x, np.log2(tail), x * tail, degree)
    error = np.abs(x * (2 ** polyval(x, coefficients) - tail)).max()
    _print(f"GELU of degree {degree}", coefficients, error)


def main() -> None:
    for degree in (5, 3, 2):
        _fit_exp2(degree)
    for degree in (7, 4):
        _fit_gelu(degree)


if __name__ == "__main__":
    main()
