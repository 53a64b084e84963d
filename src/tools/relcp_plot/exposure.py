"""The bodies and joints of one frame, as the camera sees them."""
from __future__ import annotations

from dataclasses import dataclass

from .camera import Camera
from .frame import Array, Frame
from .geometry import Bodies
from .joints import Linkage, linkage
from .raycast import cast
from .scene import Scene
from .shading import Layer, shade


@dataclass(frozen=True)
class Exposure:
    layer: Layer
    heights: Array  # the camera z of the bodies, at each ray of the refined camera
    linkage: Linkage
    shown: int
    thickness: float


def expose(frame: Frame, scene: Scene, camera: Camera, supersampling: int) -> Exposure:
    everything = Bodies.of(frame)
    kept = scene.cut.kept(everything)
    bodies, fine = everything.take(kept), camera.refined(supersampling)
    hits, thickness = cast(bodies, fine), bodies.typical_thickness()
    layer = shade(hits, scene.colouring.colours(frame)[kept], thickness, fine.pixel, supersampling)
    spring_width = min(0.5 * thickness, 0.035 * camera.pixel * max(camera.columns, camera.rows))
    links = linkage(frame, kept, scene.box.at(frame), camera.basis[2], spring_width)
    return Exposure(layer, hits.height, links, len(kept), thickness)
