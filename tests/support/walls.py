"""The true overlap of a body table with a wall, with geometry that shares no code with the library.

An overlap is the depth of the deepest point: of a body in the wall, or of the wall's surface in a body.
"""
import numpy as np

from support.overlap import dot, minimum_on_interval, unit
from support.tables import columns


class Wall:
    def __init__(self, shape, outside=False, point=(0, 0, 0), axis=(0, 0, 1), radius=0.0, angle=90.0):
        if shape not in ("plane", "sphere", "cylinder", "cone", "funnel"):
            raise ValueError(f"no wall has the shape {shape}")
        self.shape, self.side = shape, -1 if outside else 1
        self.point, self.axis = np.array(point, float), unit(np.array(axis, float))
        self.radius = 0.0 if shape == "cone" else radius
        self.angle = 0.0 if shape == "cylinder" else np.radians(angle)

    def distance(self, x):
        """From points that are given relative to the wall's point; negative within the wall."""
        up = x @ self.axis
        if self.shape == "plane":
            return up
        if self.shape == "sphere":
            return self.side * (self.radius - np.linalg.norm(x, axis=-1))
        beyond = np.linalg.norm(x - up[..., None] * self.axis, axis=-1) - self.radius
        if self.shape == "cylinder":
            return -self.side * beyond
        turn = (self.angle - np.arctan2(beyond, up) + np.pi) % (2 * np.pi) - np.pi
        distance = np.hypot(beyond, up) * np.sin(np.clip(turn, -np.pi / 2, np.pi / 2))
        return abs(distance) if self.shape == "funnel" else self.side * distance


def least(f, count, low, high, samples=256, kept=4):
    """The minimum of f(rows, t) for each of `count` rows: the lowest dips among the samples are refined."""
    grid, step = np.linspace(low, high, samples + 1, retstep=True)
    values = f(np.repeat(np.arange(count), len(grid)), np.tile(grid, count)).reshape(count, -1)
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.inf)
    dips = np.where((values <= padded[:, :-2]) & (values <= padded[:, 2:]), values, np.inf)
    rows, places = np.repeat(np.arange(count), kept), np.argsort(dips, axis=1)[:, :kept].ravel()
    real = np.isfinite(dips[rows, places])
    rows, t = rows[real], grid[places[real]]
    refined = minimum_on_interval(lambda s: f(rows, s), np.maximum(t - step, low), np.minimum(t + step, high), 36)
    return min(values.min(), refined.min())


def extreme_distance(p, squares, furthest=False):
    """From points to ellipses or ellipsoids with these squared semi-axes; the least is negative inside.

    Also returns the normal there, up to the signs of its components. The extreme point is squares p / (t + shift),
    for the t that puts it on the surface. That t can be tiny, so the bisection is of its logarithm.
    """
    longest, shortest = squares.max(axis=1, keepdims=True), squares.min(axis=1, keepdims=True)
    p = np.maximum(abs(p), 1e-12 * np.sqrt(longest))
    shift = longest - squares if furthest else squares - shortest
    weight = np.sqrt(squares) * p
    low, high = (weight - shift).max(axis=1), np.linalg.norm(weight, axis=1)
    for _ in range(40):
        t = np.sqrt(low * high)
        scaled = weight / (t[:, None] + shift)
        beyond = dot(scaled, scaled) > 1
        low, high = np.where(beyond, t, low), np.where(beyond, high, t)
    normal = unit(p / (low[:, None] + shift))
    height = np.sqrt(dot(normal**2, squares))
    return dot(normal, p) + (height if furthest else -height), normal


def swept_gap(wall, x, first, second, radius):
    """Of spheres along the segments x +- first, or, if `second` is given, round the circles that the two span."""
    def gap(i, t):
        t = t[:, None]
        path = t * first[i] if second is None else np.cos(t) * first[i] + np.sin(t) * second[i]
        return wall.distance(x[i] + path) - radius[i]

    return least(gap, len(x), *((-1, 1) if second is None else (-3.2, 3.2)), samples=1024, kept=6)


def ellipsoid_gap(wall, x, rotation, semi):
    def to_body(i, v):
        return np.einsum("pji,pj->pi", rotation[i], np.broadcast_to(v, (len(i), 3)))

    every, squares = np.arange(len(x)), semi**2
    if wall.shape == "plane":
        return (wall.distance(x) - np.linalg.norm(semi * to_body(every, wall.axis), axis=1)).min()
    if wall.shape == "sphere":
        return (wall.side * (wall.radius - extreme_distance(to_body(every, x), squares, wall.side > 0)[0])).min()

    # Angles count from each body's centre. A body that is clear of the axis needs only those that it covers.
    radial = x - np.outer(x @ wall.axis, wall.axis)
    across, reach = np.linalg.norm(radial, axis=1), semi.max(axis=1)
    spare = np.cross(wall.axis, np.eye(3)[abs(wall.axis).argmin()])
    first = unit(np.where((across > 1e-6 * reach)[:, None], radial, spare))
    second = np.cross(wall.axis, first)
    window = np.where(across > reach, np.arcsin(reach / np.maximum(across, reach)), 3.2)
    sine, cosine = np.sin(wall.angle), np.cos(wall.angle)

    def generator(i, t):
        """The start, the direction and the normal of a straight line of the wall, in the body's frame."""
        outward = np.cos(t * window[i])[:, None] * first[i] + np.sin(t * window[i])[:, None] * second[i]
        return [to_body(i, v) for v in (wall.radius * outward - x[i], sine * outward + cosine * wall.axis,
                                        cosine * outward - sine * wall.axis)]

    def to_tangent_plane(i, t):
        start, _, normal = generator(i, t)
        return dot(start, normal) - np.linalg.norm(semi[i] * normal, axis=1)

    def to_generator(i, t):
        """Seen along the line, the ellipsoid is an ellipse. The start counts if the line leads away from there."""
        start, direction, normal = generator(i, t)
        side = np.cross(direction, normal)
        turn = np.arctan2(2 * dot(normal * side, squares[i]), dot(normal**2 - side**2, squares[i]))[:, None] / 2
        frame = np.stack([np.cos(turn) * normal + np.sin(turn) * side, np.cos(turn) * side - np.sin(turn) * normal], 1)
        to_line = extreme_distance(dot(frame, start[:, None]), dot(frame**2, squares[i][:, None]))[0]
        if wall.shape == "cylinder":
            return to_line
        to_start, outward = extreme_distance(start, squares[i])
        return np.where(dot(np.copysign(outward, start), direction) > 0, to_start, to_line)

    if wall.shape != "funnel" and wall.side > 0:
        return least(to_tangent_plane, len(x), -1, 1, samples=1024)
    return min(least(to_generator, len(x), -1, 1), (wall.distance(x) - semi.min(axis=1)).min())


def deepest(bodies, wall):
    """The deepest overlap, or 0, of a table from read_bodies() with a wall, which is a dict of Wall's arguments.

    It may be too small, though never 0, once an ellipsoid is in deeper than its own or the wall's radius of curvature.
    """
    wall = Wall(**wall)
    shape, radius, rotation = bodies["shape"], bodies["radius"], bodies["rotation"]
    x, semi = bodies["centre"] - wall.point, columns(bodies, "a", "b", "c")
    ellipsoid, torus = shape == "ellipsoid", shape == "torus"
    half = np.where(ellipsoid | torus | (shape == "sphere"), 0, bodies["length"] / 2 - radius)
    major = np.where(torus, bodies["major_radius"], 0)
    room = wall.distance(x) - np.where(ellipsoid, semi.max(axis=1), radius + half + major)
    if not (np.isfinite(room).all() and np.isfinite(rotation).all()):
        raise ValueError("a value is not finite")
    gaps = [0.0]
    if (i := (room < 0) & ellipsoid).any():
        gaps.append(ellipsoid_gap(wall, x[i], rotation[i], semi[i]))
    if (i := (room < 0) & torus).any():
        first, second = (major[i, None] * rotation[i, :, k] for k in range(2))
        gaps.append(swept_gap(wall, x[i], first, second, radius[i]))
    if (i := (room < 0) & ~ellipsoid & ~torus).any():
        gaps.append(swept_gap(wall, x[i], half[i, None] * rotation[i, :, 2], None, radius[i]))
    return abs(float(min(gaps)))
