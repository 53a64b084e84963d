"""Linking numbers of the rings in a body table."""
import itertools

import numpy as np


def linked_pairs(table):
    """Counts, with signs, how often each ring's circle passes through the other's disc."""
    angles = np.linspace(0, 2 * np.pi, 721)[:, None] + 0.1
    links = {}
    for i, j in itertools.combinations(range(len(table["id"])), 2):
        offset, major = table["centre"][j] - table["centre"][i], table["major_radius"]
        if np.linalg.norm(offset) > major[i] + major[j]:
            continue
        frame = table["rotation"][j]
        circle = (offset + major[j] * (np.cos(angles) * frame[:, 0] + np.sin(angles) * frame[:, 1]))
        circle = circle @ table["rotation"][i]
        inside = np.hypot(circle[:-1, 0], circle[:-1, 1]) < major[i]
        number = int(np.diff((circle[:, 2] > 0).astype(int))[inside].sum())
        if number:
            links[table["id"][i], table["id"][j]] = number
    return links
