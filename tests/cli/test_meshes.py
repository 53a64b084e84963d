"""Mesh walls: their files, their motion and their loads."""
import gzip
import shutil

import numpy as np

from support import grains, penetration, tables
from support.case import Case
from support.launch import ROOT

FALLING = "-relcp_bodies in.csv -relcp_walls walls.csv -relcp_dynamics inertial -relcp_gravity 0,0,-10 -ts_dt 0.02"
SQUARE = 2.0 * np.array([[[-1, -1, 0], [1, -1, 0], [1, 1, 0]], [[-1, -1, 0], [-1, 1, 0], [1, 1, 0]]])


class Files(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "x,y,z,radius,mass\n1,-1,0.6,0.5,1\n-1,1,0.6,0.5,3\n")

    def test_every_way_to_save_a_square_carries_the_same_loads(self):
        text, needle = grains.text_stl(SQUARE), np.array([[[0, 0, 0], [1, 1, 0], [2, 2, 0.0]]])
        for name, content, scale in [
                ("plain.stl", text, ""), ("windows.STL", "\ufeff" + text.upper().replace("\n", "\r\n"), ""),
                ("binary.stl", grains.binary_stl(np.concatenate([1000 * SQUARE, needle])), 0.001),
                ("packed.stl.gz", gzip.compress(grains.binary_stl(SQUARE)), ""),
                ("quad.obj", "# a floor\nmtllib a.mtl\nv -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nvn 0 0 1\n"
                             "f 1//1 2//1 \\\n3//1 4//1\n", "")]:
            self.write(name, content)
            self.write("walls.csv", f"shape,file,scale\nmesh,{name},{scale}\n")
            final, _ = self.simulate(f"{FALLING} -ts_max_steps 20 -relcp_triangle_forces loads.csv")
            loads = tables.read(self.folder / "loads.csv")
            np.testing.assert_allclose(final["z"], 0.5, atol=1e-5, err_msg=name)
            np.testing.assert_allclose(tables.columns(loads, "wall", "triangle", "fz")[-2:],
                                       [[6, 0, -10], [6, 1, -30]], atol=0.1, err_msg=name)

    def test_broken_files(self):
        self.write("walls.csv", "shape,file\nmesh,bad\n")
        for content, *texts in [
                (grains.binary_stl(SQUARE)[:-20], "declares 2 triangles, but holds 1"),
                (grains.text_stl(SQUARE)[:-15], "without its endsolid"),
                (grains.text_stl(SQUARE).replace("vertex 2 -2 0", "vertex 2 nan 0"), "bad:5", "nan"),
                ("v 0 0 0\nv 1 0 0\nf 1 2 3\n", "bad:3", "no vertex 3"), ("v 0 0 0\n", "no triangles"),
                ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no triangle with an area"), ("ply\nformat ascii\n", "PLY")]:
            self.write("bad", content)
            self.refuse(f"{FALLING} -ts_max_steps 1", "walls.csv:2", *texts)


class Motion(Case):
    def test_a_fast_speck_does_not_pass_through_a_seam(self):
        self.write("square.obj", grains.obj(SQUARE))
        self.write("walls.csv", "shape,file\nmesh,square.obj\n")
        tables.write(self.folder / "in.csv", shape=["sphere", "box", "capsule"], x=[-1, 0, 1], y=[-1, 0, 1],
                     z=[1, -1, 1], vz=[-500, 500, -500], radius=0.01, length=0.1, a=0.01, b=0.01, c=0.01)
        final, _ = self.simulate(f"{FALLING} -ts_max_steps 1")
        self.assertEqual(np.sign(final["z"]).tolist(), [1, -1, 1])

    def test_a_turning_table_carries_a_box_and_restarts(self):
        self.write("square.obj", grains.obj(SQUARE))
        self.write("walls.csv", "shape,file,wz,vz\nmesh,square.obj,0.5,0.1\n")
        self.write("in.csv", "shape,a,b,c,x,z,vy,vz,wz\nbox,0.2,0.2,0.1,1,0.1,0.5,0.1,0.5\n")
        whole, _ = self.simulate(f"{FALLING} -relcp_friction 0.5 -ts_max_steps 100")
        np.testing.assert_allclose(whole["centre"][0], [np.cos(1), np.sin(1), 0.3], atol=0.01)
        self.simulate(f"{FALLING} -relcp_friction 0.5 -ts_max_steps 40 -relcp_checkpoint state.h5")
        (self.folder / "square.obj").unlink()
        resumed, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 100")
        np.testing.assert_array_equal(resumed["centre"], whole["centre"])

    def test_a_ball_rolls_over_the_images_of_a_periodic_mesh(self):
        self.write("plane.stl", grains.text_stl(grains.uneven_plane(1, 50)))
        self.write("walls.csv", "shape,file\nmesh,plane.stl\n")
        self.write("in.csv", "radius,z,vx,vy,wx,wy\n0.25,0.25,3,2,-8,12\n")
        final, _ = self.simulate(f"{FALLING} -relcp_box -1,1,-1,1,0,0 -relcp_boundary periodic,periodic,none "
                                 "-relcp_friction 0.5 -ts_max_steps 100")
        np.testing.assert_allclose(tables.columns(final, "z", "vx", "vy", "vz")[0], [0.25, 3, 2, 0], atol=1e-3)

    def test_a_generator_fills_a_mesh(self):
        cone = grains.revolved([(0.5, 0), (3, 4)], 24)
        self.write("cone.stl", grains.text_stl(cone))
        self.write("walls.csv", "shape,file\nmesh,cone.stl\n")
        final, _ = self.simulate("-relcp_walls walls.csv -relcp_generate random -relcp_generate_inside 6 "
                                 "-relcp_generate_shape box -relcp_generate_size 0.3,0.25,0.2 -relcp_tol 1e-4 "
                                 "-relcp_generate_volume_fraction 0.15 -ts_max_steps 1", ranks=3)
        volume = 12 * np.sin(np.pi / 12) * 4 / 3 * (0.5**2 + 0.5 * 3 + 3**2)
        self.assertAlmostEqual(len(final["x"]), 0.15 * volume / 0.12, delta=1.5)
        self.assertTrue((np.hypot(final["x"], final["y"]) < 0.5 + final["z"] * 2.5 / 4).all())
        self.assertLessEqual(penetration.deepest(final, triangles=cone), 1.01e-4)


class Example(Case):
    def test_the_hopper_keeps_its_bound(self):
        shutil.copytree(ROOT / "examples" / "scenes" / "hopper", self.folder, dirs_exist_ok=True)
        final, steps = self.simulate("-options_file hopper.opts -relcp_generate_count 60 -ts_max_time 0.11")
        self.assertEqual(set(final["shape"]), {"cylinder", "gravel", "staple"})
        self.assertLess(steps["bodies"][-1], 60)
        self.assertLessEqual(steps["max_overlap"].max(), 5e-6)
        self.assertLess(np.hypot(final["x"], final["y"])[final["z"] > 0].max(), 0.04)
