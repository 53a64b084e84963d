"""This build beside another, such as the last release's, whose build folder RELCP_OTHER_BUILD names."""
import os
from pathlib import Path
from statistics import median

from runs import BUILD, WARM_UP, print_header, print_row, run, scene, summarise

STEPS = {"colony_stress": 8, "colony_16384": 12, "colony_4096": 12, "ellipsoids_10000": 12, "ellipsoid_pile": 300,
         "sphere_pile": 100}
ROUNDS = 3


def compare() -> None:
    if "RELCP_OTHER_BUILD" not in os.environ:
        raise SystemExit("set RELCP_OTHER_BUILD to the build folder of the other version")
    builds = [Path(os.environ["RELCP_OTHER_BUILD"]).resolve(), BUILD]
    print_header(f"Per step from the 3rd, on one core; medians of {ROUNDS} runs that take turns", "Scene", "Steps",
                 "Other build, seconds", "This build, seconds", "Tao iterations of each", "Speed-up")
    for name, steps in STEPS.items():
        options = [*scene(name), "-ts_max_steps", str(steps)]
        rounds = [[summarise(run(options, str(build / "bin" / "relcp"))[0], WARM_UP) for build in builds]
                  for _ in range(ROUNDS)]
        print_row(f"`{name}`", steps, *(f"{median(pair[k].seconds for pair in rounds):.3g}" for k in (0, 1)),
                  " and ".join(f"{mean.iterations:,.0f}" for mean in rounds[0]),
                  f"{median(other.seconds / this.seconds for other, this in rounds):.3g}")


STUDIES = {"other_build": compare}
