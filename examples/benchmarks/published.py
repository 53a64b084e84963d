"""The four experiments of the ReLCP paper, with true surfaces and with the baselines. Final states go to build/."""
from runs import BUILD, measure, print_header, print_row, run, scene, summarise


def spheres(count: int) -> list[str]:
    """No spheres means the true surfaces."""
    return ["-relcp_type", "multisphere", "-relcp_multisphere_count", str(count)] if count else []


def label(count: int) -> str:
    return f"{count} spheres" if count else "true surfaces"


def final_state(name: str) -> str:
    folder = BUILD / "published"
    folder.mkdir(exist_ok=True)
    return str(folder / f"{name}.csv")


def two_ellipsoids() -> None:
    print_header("Two ellipsoids at t = 40", "Surfaces", "dt", "Error in x", "Error in y", "Most LCPs in a step",
                 "Largest true overlap")
    for count, dt in [(0, dt) for dt in (1e-1, 1e-2, 1e-3, 1e-4)] + [(n, 1e-3) for n in (3, 7, 13, 17, 23, 27)]:
        steps, log, _ = run([*spheres(count), "-ts_dt", str(dt)], "examples/two_ellipsoids")
        errors = [f"{abs(float(word)):.2e}" for word in log.split()[-2:]]
        print_row(label(count), f"{dt:g}", *errors, int(max(step["recursions"] for step in steps)),
                  f"{summarise(steps, 0).overlap:.1e}")


def compaction() -> None:
    """Spheres leave room in the true packing, so the clumps first settle until their contacts level off."""
    print_header("10,000 packed ellipsoids on one core", "dt", "Surfaces", "Rows", "Loaded rows", "Seconds per step",
                 "Time against true surfaces", "Largest true overlap")
    settling, timed = {0: 6, 3: 200, 7: 40, 13: 12, 17: 8}, 6
    for dt in (0.1, 0.01):
        true_seconds = 0.0
        for count, steps in settling.items():
            state, skipped = final_state(f"compaction_{count}"), steps if dt == 0.1 else 4
            files = ["-relcp_final" if dt == 0.1 else "-relcp_bodies", state]
            result = measure([*scene("ellipsoids_10000"), *spheres(count), *files, "-ts_dt", str(dt),
                              "-ts_max_steps", str(skipped + timed)], skipped)
            true_seconds = true_seconds or result.seconds
            print_row(dt, label(count), f"{result.rows:,.0f}", f"{result.loaded:,.0f}", f"{result.seconds:.3g}",
                      f"{result.seconds / true_seconds:.1f}", f"{result.overlap:.1e}")


def grow(count: int, generations: int, tolerance: float) -> tuple[str, list[dict[str, float]]]:
    state = final_state(f"colony_{2 ** generations}_{count}")
    options = f"-generations {generations} -relcp_tol {tolerance}".split()
    return state, run([*spheres(count), *options, "-relcp_final", state], "examples/colony")[0]


def print_colony(name: str, steps: list[dict[str, float]], skipped: int) -> None:
    result = summarise(steps, skipped)
    print_row(name, f"{result.rows:,.0f}", f"{result.loaded:,.0f}", f"{result.solves:.1f}", f"{result.overlap:.1e}")


COLONY_COLUMNS = ("Surfaces", "Rows", "Loaded rows", "LCPs per step", "Largest true overlap")


def colony() -> None:
    print_header("1,024 cells at tolerance 1e-5, since their last division", *COLONY_COLUMNS)
    for count in (0, 5, 7):
        _, steps = grow(count, 10, 1e-5)
        print_colony(label(count), steps, sum(step["bodies"] < 1024 for step in steps))


def large_colony() -> None:
    """The clumps continue from the true colony, and grow until they have filled the room between their spheres."""
    print_header("8,192 cells at tolerance 1e-3", *COLONY_COLUMNS)
    state, steps = grow(0, 13, 1e-3)
    print_colony("true surfaces, from one cell", steps, sum(step["bodies"] < 8192 for step in steps))
    options = "-relcp_planar -relcp_growth_rate 1 -relcp_tol 1e-3 -ts_dt 1e-3 -ts_max_steps 150".split()
    for count in (0, 5, 7):
        print_colony(f"{label(count)}, continued", run([*spheres(count), *options, "-relcp_bodies", state])[0], 130)


def chainmail() -> None:
    print_header("42 rings pulled taut, at dt 1e-3 until t = 12", "Method", "Rows at the end", "Largest true overlap",
                 "Largest overlap of the spheres")
    methods = {"recursive": "", "single": "-relcp_type single",
               "deepest_point": "-relcp_type single -relcp_warm_start 0", "32_spheres": " ".join(spheres(32))}
    for name, method in methods.items():
        options = f"{method} -columns 6 -rows 7 -ts_dt 1e-3 -ts_max_time 12".split()
        steps, _, _ = run([*options, "-relcp_final", final_state(f"chainmail_{name}")], "examples/chainmail")
        proxy = max(step.get("proxy_overlap", -1) for step in steps)
        print_row(name.replace("_", " "), int(steps[-1]["constraints"]), f"{summarise(steps, 0).overlap:.2e}",
                  f"{proxy:.1e}" if proxy >= 0 else "")
