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
    """Spheres leave room in the packing of the true bodies, so each clump first settles until its contacts level off."""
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


def grow(generations: int, tolerance: float) -> None:
    print_header(f"A colony of {2 ** generations:,} cells at tolerance {tolerance:g}, since its last division",
                 "Surfaces", "Rows", "Loaded rows", "LCPs per step", "Largest true overlap", "Seconds, whole run")
    for count in (0, 5, 7):
        steps, _, _ = run([*spheres(count), "-generations", str(generations), "-relcp_tol", str(tolerance),
                           "-relcp_final", final_state(f"colony_{2 ** generations}_{count}")], "examples/colony")
        result = summarise(steps, sum(step["bodies"] < 2 ** generations for step in steps))
        print_row(label(count), f"{result.rows:,.0f}", f"{result.loaded:,.0f}", f"{result.solves:.1f}",
                  f"{result.overlap:.1e}", f"{sum(step['seconds'] for step in steps):.0f}")


def colony() -> None:
    grow(10, 1e-5)


def large_colony() -> None:
    grow(13, 1e-3)


def chainmail() -> None:
    print_header("110 rings pulled taut, at dt 1e-3 until t = 12", "Method", "Rows at the end", "Largest true overlap",
                 "Largest overlap of the spheres", "Seconds")
    for name, options in [("recursive", []), ("single", ["-relcp_type", "single"]),
                          ("single, deepest point only", ["-relcp_type", "single", "-relcp_warm_start", "0"]),
                          (label(32), spheres(32))]:
        steps, _, _ = run([*options, *"-columns 10 -rows 11 -ts_dt 1e-3 -ts_max_time 12".split(), "-relcp_final",
                           final_state("chainmail_" + "_".join(name.replace(",", "").split()))], "examples/chainmail")
        proxy = max(step.get("proxy_overlap", -1) for step in steps)
        print_row(name, int(steps[-1]["constraints"]), f"{summarise(steps, 0).overlap:.2e}",
                  f"{proxy:.1e}" if proxy >= 0 else "", f"{sum(step['seconds'] for step in steps):.0f}")
