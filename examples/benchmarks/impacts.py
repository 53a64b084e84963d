"""The studies of elastic impacts."""
import math
import tempfile
from pathlib import Path
from statistics import linear_regression, mean

from runs import print_header, print_row, read_columns, run


def pool_break() -> None:
    print_header("The pool break, at t = 3", "Operator", "Rounds of the break", "Largest asymmetry of a position",
                 "Change of the energy")
    for name in ("reflections", "pairwise", "pairwise -relcp_impact_pairwise_random"):
        with tempfile.TemporaryDirectory() as folder:
            final = Path(folder) / "final.csv"
            steps = run(["-relcp_impact_type", *name.split(), "-ts_max_time", "3", "-relcp_final", str(final)],
                        "examples/pool_break")[0]
            places, velocities = read_columns(final, "x y"), read_columns(final, "vx vy")
        asymmetry = max(min(math.dist((x, -y), other) for other in places) for x, y in places)
        print_row(f"`{name}`", next(int(step["impact_rounds"]) for step in steps if step["impacts"]),
                  f"{asymmetry:.0e}", f"{sum(math.hypot(*v) ** 2 for v in velocities) / 8 ** 2 - 1:.0e}")


def energies(options: str, ranks: int = 1) -> tuple[list[dict[str, float]], list[list[float]]]:
    """The step table, and the gas's time and its energies of translation and rotation, per body."""
    steps, log, _ = run(options.split(), "examples/granular_gas", ranks)
    return steps, [[float(word) for word in line.split()[1::2]] for line in log.splitlines() if line.startswith("time")]


def equipartition() -> None:
    print_header("1,000 ellipsoids, means from t = 10 to 50", "Ranks", "Impacts", "Translation", "Rotation",
                 "Largest change of the energy", "Largest overlap")
    for ranks in (1, 3):
        steps, lines = energies("-ts_max_time 50 -interval 10", ranks)
        late = [line for line in lines if line[0] >= 10]
        print_row(ranks, f"{sum(step['impacts'] for step in steps):,.0f}",
                  *(f"{mean(line[k] for line in late) / 1.5:.1%}" for k in (1, 2)),
                  f"{max(abs(line[1] + line[2] - 1.5) for line in lines) / 1.5:.0e}",
                  f"{max(step['max_overlap'] for step in steps):.1e}")


def haff() -> None:
    """By Haff's law T^(-1/2) rises in a straight line. Enskog's theory gives its slope."""
    restitution = 0.9
    print_header("Spheres with a restitution of 0.9 cool to a tenth of their energy", "Spheres", "Volume fraction",
                 "dt", "Slope of T^(-1/2)", "Enskog's slope", "Largest distance from the line")
    for count, fraction, dt in ((1000, 0.02, 0.01), (1000, 0.1, 0.01), (1000, 0.1, 0.002)):
        at_contact = (1 - fraction / 2) / (1 - fraction) ** 3
        enskog = 4 * (1 - restitution ** 2) * fraction * at_contact / math.sqrt(math.pi)
        lines = energies(f"-spheres -relcp_restitution {restitution} -bodies {count} -volume_fraction {fraction} "
                         f"-ts_dt {dt} -ts_max_time {(math.sqrt(10) - 1) / enskog:.0f}")[1]
        times, values = [line[0] for line in lines], [(line[1] / 1.5) ** -0.5 for line in lines]
        slope, intercept = linear_regression(times, values)
        print_row(f"{count:,}", fraction, dt, f"{slope:.4f}", f"{enskog:.4f}",
                  f"{max(abs((intercept + slope * t) / value - 1) for t, value in zip(times, values)):.1%}")


def impacts() -> None:
    pool_break()
    equipartition()
    haff()


STUDIES = {"impacts": impacts}
