"""A sample of the scenes that `make bench BENCH=random_scenes` runs."""
from support import random_scenes
from support.case import Case

ONCE_FAILED = [469, 536]  # sliders in a plane


class RandomScenes(Case):
    def test_sample(self):
        for seed in [*range(12), *ONCE_FAILED]:
            scene, faults = random_scenes.run(seed, self.folder)
            self.assertEqual(faults, [], scene)
