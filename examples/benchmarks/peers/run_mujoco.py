"""A frictionless scene in MuJoCo, with its default contacts. Its solver is conjugate gradients."""
from collections.abc import Iterable

import mujoco

import driver


def text(values: Iterable[float]) -> str:
    return " ".join(f"{value:.17g}" for value in values)


def main() -> None:
    scene = driver.read_scene()
    planes = [((0, 0, 0), (0, 0, 1)), ((0, 0, 0), (1, 0, 0)), ((0, 0, 0), (0, 1, 0)),
              ((scene.width, 0, 0), (-1, 0, 0)), ((0, scene.width, 0), (0, -1, 0))]
    world = [f'<geom type="plane" size="0 0 1" pos="{text(x)}" zaxis="{text(n)}"/>' for x, n in planes]
    world += [f'<body pos="{text(x)}" quat="{text(q)}"><freejoint/><geom type="ellipsoid" size="{text(r)}"/></body>'
              for x, q, r in zip(scene.x, scene.q, scene.radii)]
    # A time constant of two steps is the stiffest contact that MuJoCo allows, and at dt 0.01 its default.
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <size memory="4G"/>
      <option timestep="{scene.dt}" gravity="0 0 {-scene.gravity}" integrator="implicitfast" jacobian="sparse"
              solver="CG"/>
      <default><geom density="{scene.density}" condim="1" friction="0 0 0" solref="{2 * scene.dt} 1"/></default>
      <worldbody>{"".join(world)}</worldbody>
    </mujoco>""")
    data = mujoco.MjData(model)

    def state() -> driver.Frame:
        poses = data.qpos.reshape(-1, 7).copy()
        return poses[:, :3], poses[:, 3:]

    driver.write_result(*driver.time_steps(lambda: mujoco.mj_step(model, data), state, scene.steps), mujoco.__version__)


if __name__ == "__main__":
    main()
