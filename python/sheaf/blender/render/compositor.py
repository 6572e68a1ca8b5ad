"""An open project, which composites the frames of Sheaf's engine and renders nothing itself."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy

from sheaf.blender.render.channel import Files, Json
from sheaf.blender.render.exr import Floats, Layers
from sheaf.blender.render.film import AOV_COMPONENTS, Film
from sheaf.blender.render.passes import NARROW_ROWS, make_passes
from sheaf.blender.render.properties import override, temporarily
from sheaf.blender.render.session import Session
from sheaf.blender.render.splitting import used_layers
from sheaf.blender.render.window import Rect


class RawFilm(Film):
    """A film that Sheaf's engine has filled. Its AOVs go back as they came."""

    def __init__(self, layer: Any, aovs: list[str], rows: list[str]) -> None:
        super().__init__(layer, [])
        self.aovs, self.rows = aovs, rows
        self.planes: dict[str, Floats] = {}
        self.rendered: tuple[str, ...] = ()  # how the names of the channels that are filled begin

    def own_channels(self, layers: Layers) -> dict[str, Floats]:
        """Blender keeps a blank pass for each that is turned on, though Sheaf's engine did not render it."""
        return {name: values for name, values in layers.channels.items()
                if name.startswith(self.rendered) or not name.startswith(f"{self.layer}.")}

    def read_aov(self, layers: Layers, aov: str) -> Floats:
        return self.planes[aov]

    def take(self, data: bytes, rect: Rect) -> Layers:
        """Gives the view layer, as Cycles would have."""
        pixels = numpy.frombuffer(data, numpy.float32).reshape(rect.height, rect.width, -1)
        ends = numpy.cumsum([4, *(AOV_COMPONENTS[aov] for aov in self.aovs),
                             *(NARROW_ROWS.get(row, 3) for row in self.rows)])
        picture, *planes = numpy.split(pixels, ends[:-1], axis=2)
        self.planes = dict(zip(self.aovs + self.rows, planes))
        made = {("Combined", "RGBA"): picture}
        # The guides of Sheaf's own denoiser serve Blender's too, unless the view layer has asked for Cycles'.
        if "albedo" in self.planes and "normal" in self.planes:
            made["Denoising Albedo", "RGB"] = self.planes["albedo"]
            made["Denoising Normal", "XYZ"] = self.planes["normal"]
        made |= make_passes(self.planes)
        self.rendered = (f"{self.layer}.Noisy Image.", *(f"{self.layer}.{name}." for name, _ in made))
        return Layers(rect, {f"{self.layer}.{name}.{component}": values[..., index]
                             for (name, components), values in made.items()
                             for index, component in enumerate(components)})


@contextlib.contextmanager
def without_objects() -> Iterator[None]:
    """Blender evaluates a scene for any render, though here it draws none of it."""
    with contextlib.ExitStack() as stack:
        for member in bpy.data.objects:
            if member.type != "CAMERA":
                stack.enter_context(temporarily(member, hide_render=True))
        yield


class Compositor(Session):
    film: RawFilm

    def prepare(self, request: Json) -> None:
        """What else Blender would add to the picture is lost, as the job's notes have said."""
        override(self.scene.render, use_freestyle=False, use_multiview=False, use_sequencer=False)
        self.film = RawFilm(used_layers(self.scene)[0], request["aovs"], request["passes"])

    def composite(self, frame: int, view: Json, files: list[bytes]) -> Files:
        self.go_to(frame, view)
        with without_objects():
            return self.finish(frame, self.film.take(files[0], self.region))
