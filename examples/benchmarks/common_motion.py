"""What motion costs that bodies share: each scene moving, against the same bodies at rest."""
import csv
import resource
import tempfile
from pathlib import Path
from typing import Callable

from runs import print_header, print_row, read_columns, run, summarise

COUNT, STEPS, SPEED = 20000, 40, 30.0
SIDE = 37.5  # of the cube in which the spheres have a volume fraction of 0.2
BOX = f"-relcp_box 0,{SIDE},0,{SIDE},0,{SIDE}"
PERIODIC = f"{BOX} -relcp_boundary periodic,periodic,periodic"
INERTIAL = "-relcp_dynamics inertial"

Velocity = Callable[[list[float]], float]  # along z, in units of SPEED, from a sphere's position


def write_cloud(path: Path, centres: list[list[float]], velocity: Velocity, fixed: list[float]) -> None:
    with open(path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow("radius x y z vz fixed".split())
        table.writerows([0.5, *centre, SPEED * velocity(centre), 0] for centre in centres)
        if fixed:
            table.writerow([*fixed, 0, 1])


def cost(options: str) -> tuple[float, int]:
    """The processor time of a whole run, and its peak memory."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    steps, _, peak_bytes = run(f"{options} -ts_dt 0.1 -ts_max_steps {STEPS}".split())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if summarise(steps, 0).overlap > 1e-5:
        raise SystemExit(f"the overlap is beyond the tolerance with {options}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak_bytes


def common_motion() -> None:
    print_header(f"{COUNT:,} spheres that move 3 diameters in each of {STEPS} steps, over the same at rest", "Scene",
                 "Time", "Memory")
    with tempfile.TemporaryDirectory() as folder:
        start, pipe = Path(folder) / "start.csv", Path(folder) / "pipe.csv"
        run(f"-relcp_generate random -relcp_generate_count {COUNT} {BOX} -relcp_boundary wall,wall,wall "
            f"-ts_max_steps 0 -relcp_final {start}".split())
        centres = read_columns(start, "x y z")
        pipe.write_text(f"shape,x,y,z,radius\ncylinder,{SIDE / 2},{SIDE / 2},0,{0.71 * SIDE}\nplane,0,0,-130,\n")
        # The options of both runs, those of the moving one, its velocities, and a fixed sphere's radius and centre.
        scenes: dict[str, tuple[str, str, Velocity, list[float]]] = {
            "a uniform flow": (PERIODIC, f"-relcp_flow_velocity {SPEED},0,0", lambda x: 0, []),
            "an inertial cloud": (f"{INERTIAL} {PERIODIC}", "", lambda x: 1, []),
            "in free fall": (INERTIAL, "-relcp_gravity 0,0,-1", lambda x: -1, []),
            "in a pipe, towards a floor": (f"{INERTIAL} -relcp_walls {pipe}", "", lambda x: -1, []),
            "past a fixed sphere": (INERTIAL, "", lambda x: -1, [5, -5.1, SIDE / 2, -40]),
            "two halves that part": (INERTIAL, "", lambda x: 1 if x[2] > SIDE / 2 else -1, []),
        }
        for name, (options, drive, velocity, fixed) in scenes.items():
            write_cloud(start, centres, lambda x: 0, fixed)
            rest = cost(f"-relcp_bodies {start} {options}")
            write_cloud(start, centres, velocity, fixed)
            moving = cost(f"-relcp_bodies {start} {options} {drive}")
            print_row(name, f"{moving[0] / rest[0]:.2f}", f"{moving[1] / rest[1]:.2f}")


STUDIES = {"common_motion": common_motion}
