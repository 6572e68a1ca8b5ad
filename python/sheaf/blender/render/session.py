"""An open project, which renders whole frames and bands, and finishes frames from bands."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from sheaf.blender.errors import BadScene
from sheaf.blender.render import devices, exr, file_outputs, finishing, framing, result, staging
from sheaf.blender.render.camera import Rig, camera_record
from sheaf.blender.render.channel import Files, Json
from sheaf.blender.render.exr import Layers
from sheaf.blender.render.film import Film
from sheaf.blender.render.model import measure
from sheaf.blender.render.options import Options, choose_denoiser, override_sampling
from sheaf.blender.render.progress import Progress, Report, following, handling
from sheaf.blender.render.properties import override, temporarily
from sheaf.blender.render.splitting import has_layers, is_denoised, needs_finishing, used_layers
from sheaf.blender.render.textures import TextureCheck
from sheaf.blender.render.window import Rect, Window
from sheaf.blender.render.world import Environment
from sheaf.blender.shown import Developer, animated_paths

# With adaptive sampling, a noisy pixel keeps its neighbours sampling. So a band is rendered with this many
# more rows on each side, and its own pixels stop where the whole frame's do. About one in a thousand still
# stops a few samples apart, through a neighbour's neighbour. A second row costs as much and mends little.
ADAPTIVE_MARGIN = 1


@dataclass
class Listener:
    report: Report
    # Blender goes on with a render whatever a handler raises, so a fault that one finds is passed here.
    abort: Callable[[Exception], None]


class Session:
    def __init__(self, scene: Any, request: Json, environment_map: Path | None, listener: Listener) -> None:
        """`request` is the "open" of serve.py."""
        self.scene, self.listener, self.scratch = scene, listener, Path(request["scratch"])
        self.options = options = Options(request["settings"], request["project"]["given"])
        if not used_layers(scene):
            raise BadScene("none of the scene's view layers is used for rendering")
        devices.use_engine(scene, request["engine"])
        devices.use_device(request["device"], request["threads"])
        override(scene.render, use_persistent_data=True, use_single_layer=False)
        override_sampling(scene, options)
        self.needs_finishing = needs_finishing(scene) or ("denoise" in options and options["denoise"])
        self.warnings = choose_denoiser(scene, options) if request["engine"] != "eevee" else []
        self.has_layers = has_layers(scene)
        self.prepare(request)
        if scene.render.use_multiview:
            self.warnings.append("the picture is the first of the scene's views, and an EXR holds them all")
        self.developer = Developer(scene, self.scratch)
        file_outputs.redirect(self.scratch / "outputs")

        bpy.context.preferences.edit.use_negative_frames = True
        # An engine reads its settings from the evaluated scene, but the rest of a render reads the original.
        self.animates_settings = any(not path.startswith(("cycles.", "eevee."))
                                     for path in animated_paths(scene))
        # A bake has a file for each frame, but Blender does not count that as a change with time.
        self.baked_oceans = [member for member in bpy.data.objects
                             if any(each.type == "OCEAN" and each.is_cached for each in member.modifiers)]
        self.still_frame = scene.frame_current
        self.model = functools.cache(lambda: measure(scene, self.still_frame, plays=not options["turntable"]))
        self.rig = Rig(scene, options, self.model)
        self.environment = Environment(scene, options, environment_map)
        self.stage()
        self.lamps = staging.free_lamps(scene) if options["turntable"] else []
        self.textures = TextureCheck()
        self.shot: tuple[int, Json] | None = None
        self.window = self.rig.plain_window
        self.camera: list[float] | None = None

    def prepare(self, request: Json) -> None:
        """Makes the film, which may turn passes on."""
        self.film = Film(used_layers(self.scene)[0], request["aovs"])

    def stage(self) -> None:
        options = self.options
        if "light-scale" in options:
            staging.scale_lamps(options["light-scale"])
        if options["clay"]:
            staging.use_clay()
        if options["ground"]:
            staging.add_ground(self.scene, self.model())

    def go_to(self, frame: int, view: Json) -> None:
        if self.shot == (frame, view):
            return
        self.shot, turn = (frame, view), None
        if self.options["turntable"]:
            angle = framing.turn_angle(frame, self.options["turntable"])
            turn = framing.turn_about(self.model(), angle)
            self.environment.turn(angle)
            for lamp, matrix in self.lamps:
                lamp.matrix_world = turn @ matrix
        else:
            self.scene.frame_current = frame
            if self.animates_settings:
                self.scene.frame_set(frame)
            for ocean in self.baked_oceans:
                ocean.update_tag(refresh={"DATA"})
        self.window = self.rig.aim(view, turn)

    @property
    def region(self) -> Rect:
        """What the job asks for, in Blender's frame."""
        picture = self.window.picture
        numbers = self.options.numbers("region")
        return Rect(*map(int, numbers)).moved(picture.x, picture.y) if numbers else picture

    def inspect(self, depsgraph: Any) -> None:
        """Looks at the scene as it is about to be rendered."""
        if camera := depsgraph.scene_eval.camera:
            self.camera = self.camera or camera_record(camera, self.window, self.rig.pixel_aspect)
        for fault in self.textures.faults(depsgraph):
            if "allow-missing" not in self.options:
                raise BadScene(fault)
            self.warnings.append(fault)

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        progress = Progress(self.listener.report, len(used_layers(self.scene)))
        self.camera = None

        def evaluated(_: Any, depsgraph: Any) -> None:
            if depsgraph.mode == "RENDER":
                progress.begin_layer(depsgraph.view_layer.name)
                try:
                    self.inspect(depsgraph)
                except Exception as error:
                    self.listener.abort(error)

        with handling(bpy.app.handlers.frame_change_post, evaluated), following(progress):
            yield

    def read_last(self, with_layers: bool) -> result.Rendering:
        return result.read_last(self.scene, self.scratch, with_layers or bool(self.film.aovs))

    def film_file(self, picture: Layers, layers: Layers) -> tuple[str, bytes]:
        place = picture.rect.moved(-self.window.picture.x, -self.window.picture.y)
        return "film", self.film.blocks(picture, layers, place)

    def finished_frame(self, rendering: result.Rendering, window: Window, frame: int) -> Files:
        picture, layers = rendering.cut(window, self.region)
        files = [self.film_file(picture, layers)]
        channels = self.film.own_channels(layers) if self.has_layers else {}
        channels |= self.developer.channels(picture.stack("", "RGBA"))
        if channels:
            kept = Layers(layers.rect._replace(x=0, y=0), channels, layers.attributes)
            files.append(("layers.exr", exr.encode(kept)))
        # All of a turntable's frames are one frame to Blender, which gives their files the same names.
        prefix = f"outputs/{frame:04}/" if self.options["turntable"] else "outputs/"
        return files + file_outputs.take(self.scratch / "outputs", prefix)

    def render_whole(self, frame: int, view: Json) -> Files:
        self.go_to(frame, view)
        window = self.window.narrowed(self.region)
        window.apply(self.scene.render)
        with self.watched():
            if self.scene.render.use_multiview:
                return self.finished_frame(result.render_views(self.scene, self.scratch), window, frame)
            result.run_render(self.scene)
        return self.finished_frame(self.read_last(self.has_layers), window, frame)

    @contextlib.contextmanager
    def unfinished(self) -> Iterator[None]:
        """Has a render keep what the denoiser and the compositor would take, and run neither."""
        with contextlib.ExitStack() as stack:
            for layer in used_layers(self.scene):
                if is_denoised(self.scene, layer):
                    stack.enter_context(temporarily(layer.cycles, denoising_store_passes=True))
            stack.enter_context(temporarily(self.scene.cycles, use_denoising=False))
            stack.enter_context(temporarily(self.scene.render, use_compositing=False))
            yield

    def render_band(self, frame: int, view: Json, top: int, bottom: int) -> Files:
        self.go_to(frame, view)
        region, whole = self.region, self.window.narrowed(self.region)
        band = region.overlap(Rect(region.x, self.window.picture.y + top, region.width, bottom - top))
        if not band:
            raise ValueError(f"rows {top} to {bottom} are not in the frame")
        margin = ADAPTIVE_MARGIN if self.scene.cycles.use_adaptive_sampling else 0
        padded = band._replace(y=band.y - margin, height=band.height + 2 * margin)
        # A band that misses the file's region is empty. It takes a pixel, to learn which passes there are.
        traced = whole.rendered.overlap(padded) or whole.rendered._replace(width=1, height=1)
        window = Window(whole.frame, traced, cropped=True)
        window.apply(self.scene.render)
        with self.unfinished():
            with self.watched():
                result.run_render(self.scene)
            picture, layers = self.read_last(self.needs_finishing).cut(window, band)
        film = self.film_file(picture, layers)
        return [film, ("layers.exr", exr.encode(layers))] if self.needs_finishing else [film]

    def finish(self, frame: int, layers: Layers) -> Files:
        """Denoises and composites the job's region."""
        window = self.window.narrowed(self.region)
        window.apply(self.scene.render)
        layers = layers.cut(window.rendered)
        self.listener.report(0, "Denoising")
        finishing.denoise(self.scene, layers, self.scratch)
        with self.watched():
            finishing.composite(self.scene, layers)
        return self.finished_frame(self.read_last(self.has_layers), window, frame)

    def composite(self, frame: int, view: Json, files: list[bytes]) -> Files:
        self.go_to(frame, view)
        return self.finish(frame, finishing.stitch(files, self.region))
