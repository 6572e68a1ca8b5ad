"""Whether samples follow a density, on the unit square or the sphere."""

import numpy as np

BINS, FINE = 12, 36  # bins each way, and steps each way in a bin over which a density is summed
COUNT = (BINS * FINE) ** 2
DRAWN = 40000
RANDOM = np.random.default_rng(7).random((COUNT, 3))

# Bins are of equal area, on a sphere whose poles avoid the axes, where lobes and lights tend to lie.
POLE_TILT = np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0]
HEIGHTS, TURNS = (np.mgrid[:BINS * FINE, :BINS * FINE].reshape(2, -1) + RANDOM[::-1, :2].T) / (BINS * FINE)
ACROSS = 2 * np.sqrt(HEIGHTS * (1 - HEIGHTS))
EVERYWHERE = np.stack([ACROSS * np.cos(2 * np.pi * TURNS), ACROSS * np.sin(2 * np.pi * TURNS),
                       2 * HEIGHTS - 1],
                      axis=1) @ POLE_TILT


def surprise(counts, expected):
    """Pearson's statistic as a normal deviate (Wilson and Hilferty 1931). Sparse bins are pooled."""
    sparse = expected < 10
    counts, expected = (np.append(x[~sparse], x[sparse].sum() + 10) for x in (counts, expected))
    freedom = len(counts) - 1
    statistic = ((counts - expected) ** 2 / expected).sum()
    return ((statistic / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom))


def square_counts(first, second):
    return np.histogram2d(first, second, BINS, [(0, 1), (0, 1)])[0].ravel()


def turns(vectors):
    return np.arctan2(vectors[:, 1], vectors[:, 0]) / (2 * np.pi) % 1


def sphere_surprise(samples, densities):
    """Of samples, whose fourth number is 0 where none came, against the densities of EVERYWHERE."""
    drawn = samples[:DRAWN][samples[:DRAWN, 3] > 0, :3] @ POLE_TILT.T
    expected = DRAWN * 4 * np.pi / COUNT * densities.reshape(BINS, FINE, BINS, FINE).sum(axis=(1, 3)).ravel()
    assert len(drawn) > DRAWN / 3
    return surprise(square_counts((drawn[:, 2] + 1) / 2, turns(drawn)), expected)
