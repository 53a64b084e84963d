"""What a run has written, in a form that compares equal whenever two runs wrote the same."""
import csv

import h5py
import numpy as np


def step_rows(path):
    """All but the wall time."""
    with open(path, newline="") as file:
        return [{**row, "seconds": None} for row in csv.DictReader(file)]


def frames(path):
    """For each frame, its step, its time and the bytes of each array, in the order of the ids."""
    with h5py.File(path, locking=False) as file:
        grid, found = file["VTKHDF"], []
        count = grid["Steps"].attrs["NSteps"]
        arrays = {name: grid[name] for name in ["Points", *(f"PointData/{name}" for name in grid["PointData"])]}
        for k in range(count):
            first = grid["Steps/PointOffsets"][k]
            rows = slice(first, first + grid["NumberOfPoints"][k])
            order = np.argsort(arrays["PointData/id"][rows])
            frame = {name: array[rows][order].tobytes() for name, array in arrays.items()}
            for group in (file["ReLCP"][name] for name in ("Contacts", "Walls", "Joints") if name in file["ReLCP"]):
                rows = slice(group["Offsets"][k], group["Offsets"][k] + group["Counts"][k])
                frame.update({array.name: array[rows].tobytes() for name, array in group.items()
                              if name not in ("Offsets", "Counts")})
            found.append((int(file["ReLCP/Step"][k]), float(grid["Steps/Values"][k]), frame))
        return found


def checkpoint_step(path):
    with h5py.File(path) as file:
        return int(file["Checkpoint/Progress"]["step"][0])
