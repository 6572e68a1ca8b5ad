"""What a deep medium that scatters evenly returns (Chandrasekhar 1960, "Radiative transfer")."""

import numpy as np


def single_albedo(colour):
    """Van de Hulst's relation between a medium's colour and its albedo, solved by a search."""
    s = np.linspace(1, 0, 10001)
    return float(np.interp(colour, (1 - s) * (1 - 0.139 * s) / (1 + 1.17 * s), 1 - s * s))


def half_space_reflectance(albedo):
    """Of a beam along the normal: 1 - H(1) sqrt(1 - albedo), with the H function found by iteration."""
    cosines = (np.arange(400) + 0.5) / 400

    def h_at(cosine, h):
        integral = np.mean(cosines * h / np.add.outer(cosine, cosines), axis=-1)
        return 1 / (np.sqrt(1 - albedo) + albedo / 2 * integral)

    h = np.ones_like(cosines)
    for _ in range(100):
        h = (h + h_at(cosines, h)) / 2
    return float(1 - h_at(1, h) * np.sqrt(1 - albedo))
