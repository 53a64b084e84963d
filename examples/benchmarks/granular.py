"""The studies of friction and joints. Trajectories go to build/granular."""
import math
import tempfile
from pathlib import Path
from statistics import linear_regression, mean, median

from runs import BUILD, print_header, print_row, read_columns, run

FALLING = ("-relcp_dynamics inertial -relcp_gravity 0,0,-9.81 -relcp_friction 0.5 -ts_dt 0.02 "
           "-relcp_box 0,6,0,6,0,12 -relcp_boundary periodic,periodic,wall").split()
SPHERES = "-relcp_generate random -relcp_generate_count 200".split()
ELLIPSOIDS = [*SPHERES, *"-relcp_generate_shape ellipsoid -relcp_generate_size 0.3,0.4,0.7".split()]


def trajectory(name: str, interval: int) -> list[str]:
    folder = BUILD / "granular"
    folder.mkdir(exist_ok=True)
    return ["-relcp_trajectory", str(folder / f"{name}.h5"), "-relcp_trajectory_interval", str(interval)]


def friction_models() -> None:
    """One LCP from one state, so that all models solve the same relaxed problem."""
    print_header("One relaxed step of 200 bodies that are landing in a heap", "Bodies", "Model", "Rows per contact",
                 "QPs", "Largest error of a velocity, over the root mean square velocity")
    models = [("cone", "1e-10"), ("recursive", "1e-4"), ("recursive", "1e-6"), ("recursive", "1e-8")]
    models += [(f"polyhedral -relcp_friction_directions {count}", "1e-7") for count in (4, 8, 32)]
    for name, bodies in (("spheres", SPHERES), ("ellipsoids", ELLIPSOIDS)):
        with tempfile.TemporaryDirectory() as folder:
            start, end = Path(folder) / "start.csv", Path(folder) / "end.csv"
            run([*FALLING, *bodies, "-ts_max_steps", "55", "-relcp_final", str(start)])
            step = [*FALLING, "-relcp_bodies", str(start), "-relcp_tol", "1e-10", "-relcp_friction_relaxed"]
            # A tiny step removes the overlaps, which each tolerance would otherwise do in its own way.
            run([*step, "-ts_dt", "1e-12", "-ts_max_steps", "1", "-relcp_type", "single", "-relcp_final", str(start)])
            exact: list[list[float]] = []
            for model, tolerance in models:
                steps = run([*step, "-relcp_type", "single", "-ts_max_steps", "1", "-relcp_tol", tolerance,
                             "-relcp_friction_model", *model.split(), "-relcp_final", str(end)])[0]
                velocities = read_columns(end, "vx vy vz")
                if not exact:
                    exact, contacts = velocities, steps[0]["constraints"] / 3
                typical = math.sqrt(mean(math.hypot(*v) ** 2 for v in exact))
                error = max(math.dist(v, w) for v, w in zip(velocities, exact)) / typical
                label = model.replace(" -relcp_friction_directions", ",") + (
                    f", tolerance {tolerance}" if model == "recursive" else "")
                print_row(name, label, f"{steps[0]['constraints'] / contacts:.2f}", int(steps[0]["recursions"]),
                          f"{error:.1e}" if error else "")


def stabilisation() -> None:
    print_header("The larger of overlap and joint error", "Experiment", "Step", "Largest", "Mean", "At the end")
    for name in ("pendulum", "ellipse_on_table", "cannonballs"):
        for label, options in (("unstabilised", "-relcp_type single -relcp_single_stabilised 0"),
                               ("stabilised", "-relcp_type single"), ("`recursive`", "")):
            steps = run(options.split(), f"examples/{name}")[0]
            errors = [max(step["max_overlap"], step.get("joint_error", 0)) for step in steps]
            print_row(f"`{name}`", label, *(f"{value:.1e}" for value in (max(errors), mean(errors), errors[-1])))


def heap() -> None:
    print_header("200 ellipsoids with a friction of 0.5", "Time", "Largest speed", "Median speed",
                 "Furthest that a centre has moved since the row above", "Largest overlap so far")
    with tempfile.TemporaryDirectory() as folder:
        final = Path(folder) / "final.csv"
        last: list[list[float]] = []
        for time in (2, 5, 10, 20, 100):
            steps = run([*FALLING, *ELLIPSOIDS, "-ts_max_time", str(time), "-relcp_final", str(final)])[0]
            speeds, centres = [math.hypot(*v) for v in read_columns(final, "vx vy vz")], read_columns(final, "x y z")
            moves = [math.hypot(*(math.remainder(a - b, 6) for a, b in zip(x, y))) for x, y in zip(centres, last)]
            print_row(time, f"{max(speeds):.0e}", f"{median(speeds):.0e}", f"{max(moves):.0e}" if moves else "",
                      f"{max(step['max_overlap'] for step in steps):.2e}")
            last = centres


def shaker() -> None:
    with tempfile.TemporaryDirectory() as folder:
        final = Path(folder) / "final.csv"
        steps = run([*trajectory("shaker", 250), "-relcp_final", str(final)], "examples/shaker")[0]
        heights = [z for z, in read_columns(final, "z")]
    print_header("The shaker after 10 s", "Share of the small spheres below each intruder's centre",
                 "Largest overlap, in diameters", "Sweeps per step", "Retries")
    print_row(", ".join(f"{mean(z < own for z in heights[3:]):.0%}" for own in heights[:3]),
              f"{max(step['max_overlap'] for step in steps) / 0.026:.4f}",
              f"{mean(step['qp_iterations'] for step in steps):.0f}", int(sum(step["retries"] for step in steps)))


def sweeps() -> None:
    print_header("Sweeps in shakers of equal depth, over 0.3 s on one core", "Spheres", "Contacts in a sweep",
                 "Microseconds per sweep", "Nanoseconds per contact")
    for factor in (1, 2, 4, 8, 16):
        options = f"-spheres {1500 * factor} -width {0.36 * factor ** 0.5} -ts_max_time 0.3 -log_view"
        steps, log, _ = run(options.split(), "examples/shaker")
        event = next(line for line in log.splitlines() if line.startswith("ReLCPSweep")).split()
        contacts = sum(step["constraints"] / 3 * step["qp_iterations"] for step in steps) / sum(
            step["qp_iterations"] for step in steps)
        seconds = float(event[3]) / int(event[1])
        print_row(f"{1500 * factor:,}", f"{contacts:,.0f}", f"{1e6 * seconds:.0f}", f"{1e9 * seconds / contacts:.1f}")


def drain_silo(name: str, options: str) -> None:
    steps = run([*trajectory(name, 100), *options.split()], "examples/silo")[0]
    print_header("The silo of 36,000 spheres", "Left after 16 s", "Time at which 99% have gone", "Most contacts",
                 "Sweeps per step", "Largest overlap, in diameters", "Retries", "Minutes on one core")
    print_row(int(steps[-1]["bodies"]), next((f"{s['time']:.1f}" for s in steps if s["bodies"] <= 360), "never"),
              f"{max(step['constraints'] for step in steps) / 3:,.0f}",
              f"{mean(step['qp_iterations'] for step in steps if step['bodies'] > 360):.0f}",
              f"{max(step['max_overlap'] for step in steps) / 0.06:.4f}", int(sum(s["retries"] for s in steps)),
              f"{sum(step['seconds'] for step in steps) / 60:.0f}")


def silo() -> None:
    drain_silo("silo", "")


def coulomb_silo() -> None:
    drain_silo("coulomb_silo", "-relcp_friction_relaxed 0 -relcp_friction_tol 1e-2")


def beverloo() -> None:
    """The rate is the slope of the count, from 0.6 s after the gate opens until half have gone."""
    spheres, diameter, openings, rates = 8000, 0.06, (6, 7, 8, 10), []
    print_header(f"Flat-bottomed silos of {spheres:,} spheres, 22 diameters wide", "Opening, in diameters",
                 "Spheres per second", "Rate over sqrt(g / d) (opening - 1.5)^(5/2)")
    for opening in openings:
        options = f"-spheres {spheres} -width 1.32 -angle 90 -opening {opening * diameter} -ts_max_time 5"
        steady = [s for s in run(options.split(), "examples/silo")[0] if s["time"] > 1.6 and s["bodies"] > spheres / 2]
        rates.append(-linear_regression([s["time"] for s in steady], [s["bodies"] for s in steady]).slope)
        print_row(opening, f"{rates[-1]:.0f}", f"{rates[-1] / math.sqrt(9.81 / diameter) / (opening - 1.5) ** 2.5:.3f}")
    power = linear_regression([math.log(opening - 1.5) for opening in openings], [math.log(rate) for rate in rates])
    line = linear_regression(openings, [rate ** 0.4 for rate in rates])
    print(f"\nWith 1.5 diameters taken off, the power is {power.slope:.2f}. "
          f"With the power 5/2, {-line.intercept / line.slope:.2f} diameters are taken off.")


STUDIES = {study.__name__: study
           for study in (friction_models, stabilisation, heap, shaker, sweeps, silo, coulomb_silo, beverloo)}
