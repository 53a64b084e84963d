"""Reads and draws the output of ReLCP. Importing the reader does not import matplotlib."""
from .errors import InputError
from .frame import Contacts, Frame, Joints, JointType, Mesh, NamedShape, Shape, Walls, WallShape
from .trajectory import Trajectory

__all__ = ["Contacts", "Frame", "InputError", "Joints", "JointType", "Mesh", "NamedShape", "Shape", "Trajectory",
           "Walls", "WallShape"]
