"""The tutorial that registers a ReLCP type."""
import re

from support import tables
from support.case import Case


class OwnType(Case):
    def topple(self, options, ranks=1):
        """At rest the ellipsoid lies on its shortest semi-axis, and the floor carries its weight."""
        log = self.succeed(f"{options} -relcp_overwrite -relcp_stats steps.csv", "examples/own_type", ranks=ranks)
        height, load, overlap = map(float, re.findall(r"\d\S*\d", log))
        self.assertAlmostEqual(height, 0.5, delta=1e-5)
        self.assertAlmostEqual(load, 2, delta=1e-3)
        return overlap, tables.read(self.folder / "steps.csv")

    def test_the_budget_limits_the_solves(self):
        overlaps = []
        for solves in (1, 2):
            overlap, steps = self.topple(f"-relcp_budget_solves {solves}", ranks=solves)
            self.assertEqual((steps["recursions"].max(), steps["retries"].max()), (solves, 0))
            overlaps.append(overlap)
        self.assertLess(overlaps[1], overlaps[0])

    def test_a_step_that_leaves_too_much_overlap_is_halved(self):
        overlap, steps = self.topple("-relcp_budget_solves 1 -relcp_budget_overlap 1e-4")
        self.assertLessEqual(overlap, 1e-4)
        self.assertGreater(steps["retries"].max(), 0)
