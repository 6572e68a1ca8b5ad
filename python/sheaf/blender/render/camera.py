"""The camera of a frame. The file's own is used untouched wherever it can be. Where options change it, or the
view is none of the file's, a stand-in takes its place."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from sheaf.blender.errors import BadScene
from sheaf.blender.focus import focus_distance
from sheaf.blender.render import framing
from sheaf.blender.render.channel import Json
from sheaf.blender.render.model import Model
from sheaf.blender.render.options import Options
from sheaf.blender.render.properties import override
from sheaf.blender.render.window import NO_BORDER, Window, read_border, read_window, scaled_window, window_of

SENSOR_HALF_HEIGHT = 0.012  # metres: --fstop is that of a full-frame camera, as in common/scene/camera.c
NEAR_CLIP, FAR_CLIP = 1e-3, 1e5  # of a camera that Sheaf places, in distances to what it looks at
LENS_OPTIONS = ("fstop", "focus", "shift")


@dataclass
class Lens:
    """As in common/scene/camera.h: lengths on the picture count in its heights."""
    half_height: float  # a tangent, or for an orthographic camera a length
    shift: tuple[float, float] = (0, 0)
    radius: float = 0
    focus_distance: float = 0  # 0 for none


def cameras(scene: Any) -> list[Any]:
    """In the order that --camera counts them."""
    others = [member for member in scene.objects
              if member.type == "CAMERA" and not member.hide_render and member != scene.camera]
    return ([scene.camera] if scene.camera else []) + sorted(others, key=lambda member: str(member.name))


def read_lens(camera: Any, window: Window, pixel_aspect: float) -> Lens:
    data, frame, picture = camera.data, window.frame, window.picture
    if camera.type != "CAMERA":  # Any object may be a scene's camera, and then has a lens of 35 mm.
        return Lens(36 / 35 / 2 * picture.height / max(frame.width * pixel_aspect, frame.height))
    # Blender measures sensor, scale and shift along one side of its frame. This is that side's length.
    sides = {"HORIZONTAL": frame.width * pixel_aspect, "VERTICAL": frame.height}
    side = sides.get(data.sensor_fit, max(sides.values())) / picture.height
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    right = (picture.x + picture.right - frame.width) / 2 * pixel_aspect / picture.height
    up = (frame.height - picture.y - picture.bottom) / 2 / picture.height
    lens = Lens((data.ortho_scale if data.type == "ORTHO" else sensor / data.lens) / side / 2,
                (data.shift_x * side + right, data.shift_y * side + up))
    if data.dof.use_dof:
        lens.radius = aperture_scale(data) / (2 * max(data.dof.aperture_fstop, 1e-5))
        lens.focus_distance = focus_distance(camera)
    return lens


def aperture_scale(data: Any) -> float:
    """The aperture's diameter at f/1."""
    return 1 if data.type == "ORTHO" else float(data.lens / 1000)


def write_lens(data: Any, lens: Lens) -> None:
    data.sensor_fit = "VERTICAL"
    if data.type == "ORTHO":
        data.ortho_scale = 2 * lens.half_height
    else:
        data.sensor_height = 2 * lens.half_height * data.lens
        data.lens = data.sensor_height / (2 * lens.half_height)  # Blender has no sensor under 1 mm.
    data.shift_x, data.shift_y = lens.shift
    data.dof.use_dof, data.dof.focus_object = lens.radius > 0, None
    data.dof.focus_distance = lens.focus_distance
    if lens.radius:
        data.dof.aperture_fstop = aperture_scale(data) / (2 * lens.radius)


def camera_record(camera: Any, window: Window, pixel_aspect: float) -> list[float]:
    """The numbers of common/scene/camera_record.h."""
    lens, matrix = read_lens(camera, window, pixel_aspect), camera.matrix_world
    right, up, back = (matrix.col[axis].xyz.normalized() for axis in range(3))
    place = [part for vector in (matrix.translation, right, up, -back) for part in framing.to_sheaf(vector)]
    orthographic = camera.type == "CAMERA" and camera.data.type == "ORTHO"
    return [*place, float(orthographic), lens.half_height, *lens.shift, lens.radius, lens.focus_distance]


class Rig:
    def __init__(self, scene: Any, options: Options, model: Callable[[], Model]) -> None:
        self.scene, self.options, self.model = scene, options, model
        self.cameras = cameras(scene)
        self.markers = [(marker, marker.camera) for marker in scene.timeline_markers if marker.camera]
        self.pixel_aspect = scene.render.pixel_aspect_x / scene.render.pixel_aspect_y
        width, height = map(int, options.numbers("size"))
        self.own_window = read_window(scene.render)
        self.scaled_window = scaled_window(scene.render, width, height)
        # A stand-in sees just the picture, so of the file's region only one that is not cropped is left.
        self.plain_window = window_of(width, height)
        self.reframed_window = window_of(width, height,
                                         NO_BORDER if self.own_window.cropped else read_border(scene.render))
        self.stand_in: Any = None

    def find(self, name: str) -> Any:
        for names in ([camera.name for camera in self.cameras],
                      [camera.data and camera.data.name for camera in self.cameras],
                      [str(index) for index in range(len(self.cameras))]):
            if name in names:
                return self.cameras[names.index(name)]
        raise BadScene(f'the scene has no camera "{name}"')

    def activate(self, camera: Any, markers_switch: bool = False) -> None:
        for marker, own in self.markers:
            override(marker, camera=own if markers_switch else None)
        override(self.scene, camera=camera)

    def aim(self, view: Json, turn: Matrix | None) -> Window:
        """Gives the scene its camera for the current frame, and returns the window that goes with it."""
        if view["kind"] == "camera":
            self.activate(self.find(view["name"]))
        elif view["kind"] == "default" and (self.cameras or self.markers):
            self.activate(self.cameras[0] if self.cameras else self.markers[0][1], markers_switch=True)
        else:
            self.place_stand_in(bpy.data.cameras.new("Sheaf's camera"), *self.placed(view), turn)
            return self.plain_window
        if self.scaled_window and turn is None and not any(name in self.options for name in LENS_OPTIONS):
            return self.scaled_window
        self.copy_active(turn)
        return self.reframed_window

    def placed(self, view: Json) -> tuple[Matrix, Lens]:
        if view["kind"] in ("pose", "relative-pose"):
            matrix, distance = framing.posed(view, self.model() if view["kind"] == "relative-pose" else None)
            return matrix, Lens(math.tan(math.radians(view["fov"]) / 2), focus_distance=distance)
        aspect = self.plain_window.width * self.pixel_aspect / self.plain_window.height
        matrix = framing.automatic(self.model(), aspect, self.options["elevation"],
                                   turning=self.options["turntable"] > 0)
        return matrix, Lens(framing.AUTOMATIC_HALF_HEIGHT, focus_distance=self.model_distance(matrix))

    def model_distance(self, matrix: Matrix) -> float:
        model = self.model()
        return float(max((matrix.translation - model.centre).dot(matrix.col[2].xyz.normalized()),
                         model.radius / 2))

    def copy_active(self, turn: Matrix | None) -> None:
        self.scene.frame_set(self.scene.frame_current)  # Markers switch cameras here.
        source = self.scene.camera
        posed = source.evaluated_get(self.scene.view_layers[0].depsgraph)
        data = source.data.copy() if source.type == "CAMERA" else bpy.data.cameras.new("Sheaf's camera")
        data.animation_data_clear()
        if source.type == "CAMERA":
            override(data, **{name: getattr(posed.data, name) for name in ("lens", "clip_start", "clip_end")})
        # Sensor Fit holds at any size, but that a cropped region keeps its height.
        window = self.own_window if self.own_window.cropped else self.reframed_window
        lens = read_lens(posed, window, self.pixel_aspect)
        self.place_stand_in(data, posed.matrix_world.copy(), lens, turn, source)

    def place_stand_in(self, data: Any, matrix: Matrix, lens: Lens, turn: Matrix | None,
                       source: Any = None) -> None:
        options = self.options
        if not source:
            data.clip_start, data.clip_end = (lens.focus_distance * share for share in (NEAR_CLIP, FAR_CLIP))
        right, up = options.numbers("shift") if "shift" in options else (0, 0)
        lens.shift = lens.shift[0] + right, lens.shift[1] + up
        lens.focus_distance = options["focus"] or lens.focus_distance
        if options["fstop"] and data.type != "ORTHO":
            lens.radius = SENSOR_HALF_HEIGHT / lens.half_height / (2 * options["fstop"])
            lens.focus_distance = lens.focus_distance or self.model_distance(matrix)
        write_lens(data, lens)

        if self.stand_in:
            bpy.data.batch_remove([self.stand_in.data, self.stand_in])
        self.stand_in = bpy.data.objects.new("Sheaf's camera", data)
        self.scene.collection.objects.link(self.stand_in)
        if source and turn is None:
            self.stand_in.parent = source  # so that its motion blurs
        else:
            self.stand_in.matrix_world = matrix if turn is None else turn @ matrix
        self.activate(self.stand_in)
