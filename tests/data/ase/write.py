"""Wrote the files beside it, with ASE 3.22."""
import numpy as np
from ase import Atoms
from ase.constraints import FixAtoms, FixCartesian
from ase.io import write


def pair(masses=(2, 4)):
    atoms = Atoms("HHe", positions=[[2, 2, 2], [6, 6, 6]], masses=masses, pbc=[True, True, False],
                  cell=[10, 10, 10, 90, 90, 90], info={"note": 'a "quoted" pbc=F'})
    atoms.set_velocities([[1, -2, 3], [0, 0, 0]])
    atoms.set_array("radius", np.array([0.5, 0.75]))
    return atoms


fixed = pair()
fixed.set_constraint(FixAtoms([1]))
write("fixed.xyz", fixed, columns=["symbols", "positions", "masses", "momenta", "radius", "move_mask"])

sliding = pair()
sliding.set_constraint([FixCartesian(k, [False, False, True]) for k in range(2)])
write("sliding.xyz", sliding, columns=["symbols", "positions", "radius", "move_mask"])

write("no_masses.xyz", pair(masses=None))
