"""Ellipsoids in Project Chrono: hard contact, 50 warm PSOR iterations, Bullet's collision detection, one thread."""
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pychrono as chrono

import driver

ENVELOPE, MARGIN = 0.2, 0.05  # of the smallest radius
RECOVERY_SPEED, ITERATIONS = 10, 50


def create_system(scene: SimpleNamespace) -> Any:
    system = chrono.ChSystemNSC()
    system.SetCollisionSystemType(chrono.ChCollisionSystem.Type_BULLET)
    # Creating a system resets these two.
    chrono.ChCollisionModel.SetDefaultSuggestedEnvelope(ENVELOPE * scene.radii.min())
    chrono.ChCollisionModel.SetDefaultSuggestedMargin(MARGIN * scene.radii.min())
    system.SetNumThreads(1, 1, 1)
    system.SetGravitationalAcceleration(chrono.ChVector3d(0, 0, -scene.gravity))
    system.SetMaxPenetrationRecoverySpeed(RECOVERY_SPEED)
    system.SetSolverType(chrono.ChSolver.Type_PSOR)
    solver = system.GetSolver().AsIterative()
    solver.SetMaxIterations(ITERATIONS)
    solver.EnableWarmStart(True)
    return system


def add_walls(system: Any, scene: SimpleNamespace, material: Any) -> None:
    w, t, h = scene.width, 4 * scene.radii.max(), 1.2 * scene.x[:, 2].max()
    for size, centre in [((w + 2 * t, w + 2 * t, t), (w / 2, w / 2, -t / 2)),
                         ((t, w + 2 * t, h), (-t / 2, w / 2, h / 2)), ((t, w + 2 * t, h), (w + t / 2, w / 2, h / 2)),
                         ((w + 2 * t, t, h), (w / 2, -t / 2, h / 2)), ((w + 2 * t, t, h), (w / 2, w + t / 2, h / 2))]:
        wall = chrono.ChBodyEasyBox(*size, 1.0, False, True, material)
        wall.SetPos(chrono.ChVector3d(*centre))
        wall.SetFixed(True)
        wall.GetCollisionModel().SetFamily(1)
        wall.GetCollisionModel().DisallowCollisionsWith(1)
        system.Add(wall)


def main() -> None:
    scene = driver.read_scene()
    system, material, bodies = create_system(scene), chrono.ChContactMaterialNSC(), []
    material.SetFriction(scene.friction)
    add_walls(system, scene, material)
    for x, q, r in zip(scene.x, scene.q, scene.radii):
        body = chrono.ChBodyEasyEllipsoid(chrono.ChVector3d(*(2 * r)), scene.density, False, True, material)
        mass = scene.density * 4 / 3 * np.pi * r.prod()
        body.SetMass(mass)
        body.SetInertiaXX(chrono.ChVector3d(*(mass / 5 * (r @ r - r ** 2))))
        body.SetPos(chrono.ChVector3d(*x))
        body.SetRot(chrono.ChQuaterniond(*q))
        system.Add(body)
        bodies.append(body)

    def state() -> driver.Frame:
        return ([(v.x, v.y, v.z) for v in (b.GetPos() for b in bodies)],
                [(q.e0, q.e1, q.e2, q.e3) for q in (b.GetRot() for b in bodies)])

    packages = [path.name.split("-")[1] for path in Path(sys.prefix, "conda-meta").glob("pychrono-*.json")]
    driver.write_result(*driver.time_steps(lambda: system.DoStepDynamics(scene.dt), state, scene.steps),
                        "".join(packages))


if __name__ == "__main__":
    main()
