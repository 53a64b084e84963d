"""The tutorial that couples bodies to a field on a DMDA."""
import re

import numpy as np

from support.case import Case


class OwnField(Case):
    def test_the_row_follows_the_field_of_its_images_and_rests_on_the_coating(self):
        charge, gap, beads, dt, farthest = 2, 18, 8, 0.2, 9 - 1 - 0.4
        rate = charge**2 / gap
        # Explicit steps of d' = rate * d. The grid is exact for a potential that is linear on either side of the row.
        expected = np.minimum(2 * (1 + rate * dt)**np.arange(5, 36, 5), farthest)
        # On three ranks the row passes from the second to the third.
        for ranks in (1, 3, 4):
            log = self.succeed("", program="examples/own_field", ranks=ranks)
            np.testing.assert_allclose(np.array(re.findall(r"row is (\S+)", log), float), expected, atol=2e-5)
            self.assertAlmostEqual(float(log.split()[-1]), beads * rate * farthest, delta=2e-3)
