"""The scene's colour management, in the two forms that common/image/grade.h and view_table.h describe.

Blender's OpenColorIO configuration is newer than the library that a system has, and a user may bring their
own. So Blender saves pictures of known colours, and of the tables made from those, the closest is kept.
"""

import contextlib
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy
from mathutils import Color
from numpy.typing import NDArray

from ..shown import output_overrides_view

Floats = NDArray[Any]  # colours are its rows

GRADE_CURVE_PIECES = 256
VIEW_CURVE_PLACES = numpy.linspace(0, 1, 4097)
GREY_RAMP = numpy.repeat(VIEW_CURVE_PLACES[:, None], 3, axis=1)
LOOK_SIZE = 73  # an AgX look holds a table of 37 nodes a side, and this halves its cells
WHITE = 65535
SAMPLES_IN_A_ROW = 1024

# A table that is always within an 8-bit level is taken without trying the rest.
CLOSE_ENOUGH = 1 / 255


class Grid(NamedTuple):
    matrix: Floats
    min_log2: float
    max_log2: float
    size: int

    def in_working_space(self) -> "Grid":
        """From Blender 5 a file may do its sums in primaries other than Rec. 709."""
        primaries = [Color(axis).from_scene_linear_to_rec709_linear() for axis in numpy.eye(3)]
        if numpy.allclose(primaries, REC709, atol=1e-3):  # under a high gamma, even its rounding would show
            return self
        return self._replace(matrix=self.matrix @ numpy.transpose(primaries))

    def light(self, places: Floats) -> Floats:
        stops = self.min_log2 + places * (self.max_log2 - self.min_log2)
        light: Floats = numpy.exp2(stops) @ numpy.linalg.inv(self.matrix).T
        return light

    def places(self, light: Floats) -> Floats:
        stops = numpy.log2(numpy.maximum(light @ self.matrix.T, 2.0 ** self.min_log2))
        places: Floats = numpy.minimum((stops - self.min_log2) / (self.max_log2 - self.min_log2), 1)
        return places

    def node_places(self) -> Floats:
        return numpy.indices([self.size] * 3).reshape(3, -1).T / max(self.size - 1, 1)


class Table(NamedTuple):
    grid: Grid
    nodes: Floats
    curves: Floats
    look: Floats = numpy.empty((0, 3))  # nodes that come first, of which there are LOOK_SIZE a side or none


# From Rec. 709 to other primaries.
REC709 = numpy.eye(3)
DISPLAY_P3 = numpy.array([[0.8224620, 0.1775380, 0], [0.0331942, 0.9668058, 0],
                          [0.0170826, 0.0723974, 0.9105199]])
REC2020 = numpy.array([[0.6274039, 0.3292830, 0.0433131], [0.0690973, 0.9195404, 0.0113623],
                       [0.0163914, 0.0880133, 0.8955953]])
E_GAMUT = numpy.array([[0.5593711, 0.3047833, 0.1358456], [0.0762207, 0.7879718, 0.1358075],
                       [0.0655267, 0.1645468, 0.7699265]])
MIDDLE_GREY_LOG2 = float(numpy.log2(0.18))

# Blender's views are themselves tables. On the same grid, a copy is exact; on any other, its corners blur.
AGX_GRID = Grid(E_GAMUT, MIDDLE_GREY_LOG2 - 10, MIDDLE_GREY_LOG2 + 15, 57)
FILMIC_GRID = Grid(REC709, MIDDLE_GREY_LOG2 - 10, MIDDLE_GREY_LOG2 + 15, 65)  # it is a fair fit to any view
KHRONOS_NEUTRAL_GRID = Grid(REC709, -9, 10, 57)
# Standard and Raw need only curves. These reach down to what a high gamma can lift out of black.
CURVE_GRIDS = [Grid(primaries, -40, 16, 0) for primaries in (REC709, DISPLAY_P3, REC2020)]
GRIDS = [*CURVE_GRIDS, AGX_GRID, FILMIC_GRID, KHRONOS_NEUTRAL_GRID]

# False Color shows the luminance of another view's picture in bands, whose edges a table of colours would
# blur. These are that view, its display and grid, the power that decodes it, and the weights of its channels.
FALSE_COLOUR_SOURCES = [
    ("AgX", "Rec.2020", AGX_GRID, 2.4, (0.2589235, 0.6104985, 0.1305779)),  # Blender 5
    ("AgX", "Rec.2020", AGX_GRID, 2.4, (0.2658180, 0.5984699, 0.1357121)),  # Blender 4
    ("Filmic Log", "sRGB", FILMIC_GRID, 1, (0.2126729, 0.7151521, 0.0721750)),  # Blender 3
]

# The numbers that ITU-T H.273 gives to the primaries and the transfer function of displays other than sRGB.
CODE_POINTS = {"Display P3": (12, 13), "Rec.1886": (1, 1), "Rec.2020": (9, 1), "Rec.2100-PQ": (9, 16),
               "Rec.2100-HLG": (9, 18)}


@contextlib.contextmanager
def new_screen(display: str, view_transform: str, look: str = "None", gamma: float = 1) -> Iterator[Any]:
    """A scene that serves only to save pictures. A name that Blender does not know raises TypeError."""
    screen = bpy.data.scenes.new("screen")
    try:
        screen.display_settings.display_device = display
        view, png = screen.view_settings, screen.render.image_settings
        view.view_transform, view.look, view.gamma = view_transform, look, gamma
        png.file_format, png.color_mode, png.compression = "PNG", "RGB", 0
        png.color_depth = "8" if view_transform == "False Color" else "16"  # 16 bits of it crash Blender 3.4
        screen.render.dither_intensity = 0
        yield screen
    finally:
        bpy.data.scenes.remove(screen)


def probe_colours() -> Floats:
    """From deep shadow to far beyond white, and from grey to pure primaries. They are the same every time."""
    random = numpy.random.RandomState(0)
    count = 4 * SAMPLES_IN_A_ROW
    colours: Floats = numpy.exp2(random.uniform(-9, 7, (count, 1))) * random.uniform(0, 1, (count, 3)) ** 2
    return colours


def show(screen: Any, colours: Floats) -> Floats:
    """What Blender writes to a PNG for linear colours, under the colour management of the scene `screen`."""
    path = str(Path("view.png").resolve())
    rows = -(-len(colours) // SAMPLES_IN_A_ROW)
    pixels = numpy.ones((rows * SAMPLES_IN_A_ROW, 4), numpy.float32)
    pixels[:len(colours), :3] = colours
    linear = bpy.data.images.new("linear", SAMPLES_IN_A_ROW, rows, float_buffer=True)
    linear.pixels.foreach_set(pixels.ravel())
    linear.save_render(path, scene=screen)
    shown = bpy.data.images.load(path)
    shown.colorspace_settings.is_data = True
    shown.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(linear)
    bpy.data.images.remove(shown)
    return pixels[:len(colours), :3].astype(float)


def white_balance(display: str, view: Any) -> Floats:
    """It is a matrix, so it follows from those colours that it leaves between black and white."""
    if not getattr(view, "use_white_balance", False):  # it came with Blender 4.3
        return numpy.eye(3)
    colours = probe_colours()
    with new_screen(display, "Raw") as screen:
        for name in ("use_white_balance", "white_balance_temperature", "white_balance_tint"):
            setattr(screen.view_settings, name, getattr(view, name))
        shown = show(screen, colours)
    unclipped = ((shown > 0) & (shown < 1)).T
    return numpy.array([numpy.linalg.lstsq(colours[kept], channel[kept], rcond=None)[0]
                        for channel, kept in zip(shown.T, unclipped)])


def grade_curve(mapping: Any, channel: int) -> list[float]:
    """A channel's levels, its own curve and then the combined one, as the floats of a GradeCurve."""
    def span(curve: Any) -> tuple[float, float]:
        places = [mapping.clip_min_x, mapping.clip_max_x, *(point.location.x for point in curve.points)]
        return min(places), max(places)

    def slopes_beyond(curve: Any) -> Floats:
        return numpy.array([mapping.evaluate(curve, start + 1) - mapping.evaluate(curve, start)
                            for start in (span(curve)[0] - 1, span(curve)[1])])

    own, combined = mapping.curves[channel], mapping.curves[3]
    places, step = numpy.linspace(*span(own), GRADE_CURVE_PIECES + 1, retstep=True)
    knots = [mapping.evaluate(combined, mapping.evaluate(own, place)) for place in places]
    below, above = slopes_beyond(own) * slopes_beyond(combined)
    black = mapping.black_level[channel]
    scale = max(mapping.white_level[channel] - black, 1e-5)  # Blender's own least
    return [black + (places[0] - step) * scale, black + (places[-1] + step) * scale,
            knots[0] - below * step, *knots, knots[-1] + above * step]


def pack_grade(display: str, view: Any) -> bytes:
    floats = list(2 ** view.exposure * white_balance(display, view).ravel())
    if view.use_curve_mapping:
        view.curve_mapping.initialize()
        floats += [value for channel in range(3) for value in grade_curve(view.curve_mapping, channel)]
    return struct.pack(f"<{len(floats)}f", *floats)


def srgb_from_linear(linear: Floats) -> Floats:
    return numpy.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def invert(curves: Floats, shown: Floats) -> Floats:
    """The places at which rising curves give these colours. For white, it is the first such place."""
    def invert_channel(curve: Floats, values: Floats) -> Floats:
        levels, firsts = numpy.unique(numpy.maximum.accumulate(curve), return_index=True)
        firsts[0] = firsts[1] - 1 if len(firsts) > 1 else 0  # for black, it is the last
        return numpy.interp(values, levels, VIEW_CURVE_PLACES[firsts])

    return numpy.transpose([invert_channel(curve, values) for curve, values in zip(curves.T, shown.T)])


def false_colour_tables(screen: Any) -> Iterator[Table]:
    """The nodes hold the luminance, and the curves the bands."""
    look = screen.view_settings.look.replace("False Color", "AgX")
    for view_transform, display, grid, power, weights in FALSE_COLOUR_SOURCES:
        grid = grid.in_working_space()
        with contextlib.suppress(TypeError), new_screen(display, view_transform, look) as source:
            greys, nodes = ((show(source, grid.light(places)) ** power @ weights) ** (1 / power)
                            for places in (GREY_RAMP, grid.node_places()))
            equal_greys = invert(numpy.transpose([greys] * 3), GREY_RAMP)
            yield Table(grid, numpy.transpose([nodes] * 3), show(screen, grid.light(equal_greys)))


def agx_look_tables(screen: Any) -> Iterator[Table]:
    """A look is smooth, but one table of it and AgX together would not have AgX's corners on its nodes. So
    the look gets a table of its own. Blender will not show it without AgX, but Blender's OpenColorIO will.
    """
    try:
        if hasattr(bpy.utils, "expose_bundled_modules"):
            bpy.utils.expose_bundled_modules()
        import PyOpenColorIO as ocio
    except ImportError:  # Linux distributions build Blender without it
        return
    view, grid = screen.view_settings, AGX_GRID.in_working_space()._replace(size=LOOK_SIZE)
    light = grid.light(grid.node_places()).astype(numpy.float32, order="C")
    with contextlib.suppress(ocio.Exception):
        look = ocio.LookTransform(src="scene_linear", dst="scene_linear", looks=view.look)
        ocio.GetCurrentConfig().getProcessor(look).getDefaultCPUProcessor().applyRGB(light)
        display = screen.display_settings.display_device
        with new_screen(display, view.view_transform, "None", view.gamma) as without_look:
            yield best_table(without_look)._replace(look=grid.places(light))


def candidates(screen: Any) -> Iterator[Table]:
    """Tables that all give the view's colours at their nodes, but differ in what they give between them."""
    if screen.view_settings.look.startswith("AgX"):
        yield from agx_look_tables(screen)
    for grid in map(Grid.in_working_space, GRIDS):
        greys, places = show(screen, grid.light(GREY_RAMP)), grid.node_places()
        if not grid.size:
            yield Table(grid, places, greys)
            continue
        shown = show(screen, grid.light(places))
        # Interpolated before the view's curve, as Filmic is; and the same for a view that clips at white.
        nodes = invert(greys, shown)
        yield Table(grid, nodes, greys)
        yield Table(grid, numpy.where(shown == 1, numpy.maximum(nodes, places), nodes), greys)
        # Interpolated as BT.1886 values, as AgX is; as linear light; and as the screen's own values.
        for encoded in (srgb_from_linear(GREY_RAMP ** 2.4), srgb_from_linear(GREY_RAMP), GREY_RAMP):
            curves = encoded ** (1 / screen.view_settings.gamma)
            yield Table(grid, invert(curves, shown), curves)


def interpolate(nodes: Floats, size: int, places: Floats) -> Floats:
    """Tetrahedrally: from a cell's lowest corner, along each axis in the order of the fractions."""
    lowest = numpy.minimum(places * (size - 1), size - 2).astype(int)
    fractions, strides = places * (size - 1) - lowest, numpy.array([size * size, size, 1])
    corner = lowest @ strides
    result: Floats = nodes[corner]
    for axes in numpy.argsort(-fractions).T:
        step = nodes[corner + strides[axes]] - nodes[corner]
        result += numpy.take_along_axis(fractions, axes[:, None], 1) * step
        corner += strides[axes]
    return result


def stages(table: Table) -> list[tuple[Floats, int]]:
    return [(table.look, LOOK_SIZE if len(table.look) else 0), (table.nodes, table.grid.size)]


def apply(table: Table, colours: Floats) -> Floats:
    places = table.grid.places(colours)
    for nodes, size in stages(table):
        places = interpolate(nodes, size, places) if size else places
    return numpy.transpose([numpy.interp(channel, VIEW_CURVE_PLACES, curve)
                            for channel, curve in zip(places.T, table.curves.T)])


def best_table(screen: Any) -> Table:
    colours = probe_colours()
    wanted = show(screen, colours)
    banded = list(false_colour_tables(screen)) if screen.view_settings.view_transform == "False Color" else []
    tried: list[tuple[float, Table]] = []
    for table in banded or candidates(screen):
        errors = numpy.abs(apply(table, colours) - wanted)
        if errors.max() < CLOSE_ENOUGH:
            return table
        tried.append((numpy.square(errors).mean(), table))
    return min(tried, key=lambda entry: entry[0])[1]


def pack_planes(colours: Floats, distances: tuple[int, ...]) -> bytes:
    values = numpy.rint(WHITE * colours.T.ravel().clip(0, 1)).astype("<u2")
    for distance in distances:
        values[distance:] = values[distance:] - values[:-distance]
    return bytes(values)


def pack_table(table: Table, display: str) -> bytes:
    grid = table.grid
    header = struct.pack("<11f2I2B", *grid.matrix.ravel(), grid.min_log2, grid.max_log2,
                         *(size for _, size in stages(table)), *CODE_POINTS.get(display, (0, 0)))
    cubes = (pack_planes(nodes, (1, size, size * size)) for nodes, size in stages(table) if size)
    return header + zlib.compress(pack_planes(table.curves, (1,)) + b"".join(cubes))


def write_tables(scene: Any) -> None:
    """Into the current folder."""
    source = scene.render.image_settings if output_overrides_view(scene) else scene
    view, display = source.view_settings, source.display_settings.display_device
    Path("grade").write_bytes(pack_grade(display, view))
    with new_screen(display, view.view_transform, view.look, view.gamma) as screen:
        Path("view-table").write_bytes(pack_table(best_table(screen), display))
