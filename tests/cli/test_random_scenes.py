"""A sample of the scenes that `make bench BENCH=random_scenes` runs."""
from support import random_scenes
from support.case import Case


class RandomScenes(Case):
    def test_sample(self):
        for seed in range(16):
            scene, faults = random_scenes.run(seed, self.folder)
            self.assertEqual(faults, [], scene)
