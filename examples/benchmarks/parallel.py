"""What a second core gains, and what each rank holds and sends as ranks are added."""
import itertools
import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median

from checked import run_checked
from runs import BUILD, environment, launcher, measure, print_header, print_row, scene

SCENES, REPEATS = ("ellipsoids_10000", "colony_stress"), 5
BLOCK, SPACING = 16, 2.25  # each rank's cube has so many bodies along its side


def two_copies(name: str) -> float:
    """Two runs that have nothing to do with each other show how much the machine itself gains from its second core."""
    with ThreadPoolExecutor(2) as pool:
        return mean(result.seconds for result in pool.map(measure, [scene(name)] * 2)) / 2


def cores() -> None:
    print_header(f"Seconds per step, and the speed-up; medians of {REPEATS} runs that take turns", "Scene", "1 core",
                 "2 ranks", "2 threads", "2 separate runs at once")
    for name in SCENES:
        rounds = [[*(run_checked(name, ranks=ranks, threads=threads).mean.seconds
                     for ranks, threads in ((1, 1), (2, 1), (1, 2))), two_copies(name)] for _ in range(REPEATS)]
        print_row(f"`{name}`", *(f"{median(r[k] for r in rounds):.3g} ({median(r[0] / r[k] for r in rounds):.2f})"
                                 for k in range(4)))


def write_crowd(path: Path, ranks: int) -> list[int]:
    """Ellipsoids at a volume fraction of 0.49, under random forces. Returns the bodies along each side of the box."""
    generator, doublings = random.Random(1), ranks.bit_length() - 1
    sides = [BLOCK << (doublings + 2 - k) // 3 for k in range(3)]
    with open(path, "w") as file:
        print("x,y,z,qw,qx,qy,qz,fx,fy,fz,a,b,c", file=file)
        for site in itertools.product(*map(range, sides)):
            values = [SPACING * (k + generator.uniform(0.45, 0.55)) for k in site]
            print(*(f"{v:.5f}" for v in values + [generator.gauss(0, 1) for _ in range(7)]), 1, 1.1, 1.2, sep=",",
                  file=file)
    return sides


def ranks() -> None:
    print_header(f"{BLOCK ** 3:,} ellipsoids for each rank in a periodic box; the largest figure of any rank", "Ranks",
                 "Rows", "Rows over the mean", "Iterations per step", "Messages per iteration", "Bytes per iteration",
                 "Reductions per iteration", "Messages per step, besides", "Bytes per step, besides",
                 "Reductions per step, besides", "MiB gained")
    for count in (1, 2, 4, 8, 16):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "crowd.csv"
            box = ",".join(f"0,{SPACING * side}" for side in write_crowd(path, count))
            options = (f"-relcp_box {box} -relcp_boundary periodic,periodic,periodic -relcp_tol 1e-5 "
                       "-relcp_tao_type apgd").split()
            output = subprocess.check_output(
                [*launcher(count), str(BUILD / "benchmarks" / "traffic"), "-relcp_bodies", str(path), *options],
                env={**environment(1), "OMPI_MCA_mpi_yield_when_idle": "1"}, text=True)
        values = map(float, output.split())
        print_row(count, *(f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values))


STUDIES = {"cores": cores, "ranks": ranks}
