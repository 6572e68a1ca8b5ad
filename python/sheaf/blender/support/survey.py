"""Goes through a job's frames, and holds all that they use against the list."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import bpy

from ..export.changes import identity
from ..export.curves import shows_curves
from ..export.evaluation import Frame, evaluate_frames
from ..export.grids import shows_grids
from ..export.links import Links
from ..export.meshes import used_slots
from ..export.node_settings import fresh_settings
from ..export.objects import worn_materials
from ..export.placements import Placement
from ..export.skies import sky_nodes, sky_settings
from ..export.world import world_of
from .curves import curves_causes, curves_materials
from .displacement import relief_causes
from .doubles import DOUBLED, linked_doubles
from .graphs import Examined, attribute_causes, eevee_causes, examine_material, output_causes
from .grids import Grids
from .lights import clamp_causes, examine_world, lamp_causes, link_causes
from .motion_blur import blur_causes, needs_steps, shutter_causes
from .optics import camera_causes, catcher_causes, integrator_causes
from .overlaps import Overlaps
from .passes import pass_causes
from .pipeline import job_settings, passes_needed, pipeline_causes
from .report import Finding, Report, Subject
from .settings import Checker
from .volumes import Volumes, world_medium_causes

FIRST_VERSION = (4, 2)

# These show nothing themselves. The surface of a curve, a text or a metaball comes as a mesh of its own.
SHAPELESS = {"ARMATURE", "CAMERA", "CURVE", "EMPTY", "FONT", "LATTICE", "LIGHT_PROBE", "META", "SPEAKER",
             "SURFACE"}
TYPE_NAMES = {"GPENCIL": "grease pencil", "GREASEPENCIL": "grease pencil"}


def is_empty(placement: Placement) -> bool:
    if placement.type in ("CURVES", "POINTCLOUD"):
        return not placement.data.points
    return placement.type in SHAPELESS or (placement.type == "MESH" and not placement.data.polygons)


def layer_collections(layer: Any) -> Iterator[Any]:
    yield layer
    if not (layer.exclude or layer.collection.hide_render):
        for child in layer.children:
            yield from layer_collections(child)


def uses_eevee(scene: Any) -> bool:
    return bool(scene.render.engine.startswith("BLENDER_EEVEE"))


class Survey:
    def __init__(self, scene: Any, view_layers: Sequence[Any]) -> None:
        """Examines what needs no evaluation. `visit` is for the rest."""
        self.report = Report()
        self.checker = Checker()
        self._uses_eevee = uses_eevee(scene)
        self._passes = passes_needed(scene, view_layers[0])
        self._job_settings = job_settings(scene)
        self._graphs: dict[int, tuple[str, Examined]] = {}  # by identity, with the root of their owner
        self._overlaps, self._volumes, self._grids = Overlaps(), Volumes(), Grids()
        self._links = Links()
        self._skies = set(map(sky_settings, sky_nodes(world_of(scene, view_layers[0]))))
        fresh_settings()
        self._add("scene", scene, pipeline_causes(scene, view_layers))
        self._add("scene", scene, integrator_causes(scene))
        self._check("scene", scene, "Scene")
        for layer in view_layers:
            self._check("view layer", layer, "ViewLayer")
            for collection in layer_collections(layer.layer_collection):
                self._check("collection", collection, "Collection")

    def visit(self, frame: Frame) -> None:
        scene, layer = frame.depsgraph.scene_eval, frame.depsgraph.view_layer_eval
        if frame.changes.touch(scene):
            self._check("scene", scene, "Scene")
            self._check("view layer", layer, "ViewLayer")
            if job_settings(scene) != self._job_settings:
                self._add("scene", scene, ["its render settings are animated"])
        reads_others = False
        for key in self._graphs.keys() & frame.changes.updated.keys():
            root, before = self._graphs.pop(key)
            reads_others |= self._graph(root, frame.changes.updated[key]).attributes != before.attributes
        if world := world_of(scene, layer):
            self._graph("World", world)
            if self._skies and not self._skies.issuperset(map(sky_settings, sky_nodes(world))):
                self._add("world", world, ["its Sky Texture is animated"])
        for placement in frame.placements if reads_others else frame.fresh or ():
            self._visit_placement(placement, frame)
        if frame.fresh:
            self._add("scene", scene, [*catcher_causes(frame), *clamp_causes(frame)])
            self._add("scene", scene, pass_causes(self._passes, frame))
        self._find_twins(frame)
        self._add("scene", scene, self._volumes.causes(frame, self._links))
        self._add("scene", scene, shutter_causes(frame))
        if frame.camera:
            self._visit_camera(frame.camera, frame)

    def _find_twins(self, frame: Frame) -> None:
        doubles = linked_doubles(frame.placements) if frame.fresh else []
        for placement in doubles:
            self._add("object", placement.owners[-1], [DOUBLED])
        for placement, cause in self._overlaps.causes(frame):
            if placement not in doubles:
                self._add("object", placement.owners[-1], [cause])

    def _add(self, kind: str, owner: Any, causes: Iterable[str]) -> None:
        for cause in causes:
            self.report.add(Subject(kind, owner.name), cause)

    def _check(self, kind: str, owner: Any, root: str, named_by: Any = None) -> None:
        self._add(kind, named_by or owner, self.checker.causes(owner, root))

    def _visit_placement(self, placement: Placement, frame: Frame) -> None:
        owner = placement.owners[-1]
        self._add("object", owner, blur_causes(placement, frame))
        if shows_curves(placement):
            self._visit_curves(placement, frame)
        if is_empty(placement):
            return
        if not self.checker.allows("Object.type", placement.type):
            self._add("object", owner, [f"it shows {TYPE_NAMES.get(placement.type, placement.type.lower())}"])
        elif placement.type == "LIGHT":
            self._check("lamp", placement.source, "LampObject")
            self._check("lamp", placement.data, "Lamp", named_by=placement.source)
            self._add("lamp", placement.source, lamp_causes(placement))
        elif shows_grids(placement):
            self._visit_grids(placement, frame)
        elif placement.type == "MESH":
            self._visit_mesh(placement, frame)
        self._add("object", placement.source, link_causes(placement, self._links))
        if placement.instancer:
            self._check("object", placement.instancer, "Object")

    def _visit_curves(self, placement: Placement, frame: Frame) -> None:
        self._check("object", placement.source, "Object")
        worn = curves_materials(placement, worn_materials(placement, frame))
        names = {name for material in worn for name in self._graph("Material", material).attributes}
        self._add("object", placement.owners[-1], curves_causes(placement, worn, names))
        of_instances = {name for name in names if name.startswith("instancer:")}
        self._add("object", placement.owners[-1], attribute_causes(placement, of_instances, frame))

    def _visit_grids(self, placement: Placement, frame: Frame) -> None:
        owner, material = placement.owners[-1], worn_materials(placement, frame)[0]
        self._check("object", placement.source, "Object")
        names = self._graph("Material", material).attributes if material else ()
        of_instances = {name for name in names if name.startswith("instancer:")}
        causes, faces = self._grids.examine(placement, material, frame)
        self._add("object", owner, [*causes, *attribute_causes(placement, of_instances, frame)])
        if faces is not None:
            self._add("object", owner, self._volumes.note(placement, frame, faces))

    def _visit_mesh(self, placement: Placement, frame: Frame) -> None:
        owner, materials = placement.owners[-1], worn_materials(placement, frame)
        self._check("object", placement.source, "Object")
        self._check("object", placement.data, "Mesh", named_by=owner)
        worn = [materials[slot] for slot in used_slots(placement.data, len(materials)) if materials[slot]]
        is_boundary = bool(worn) and all(self._graph("Material", each).is_boundary for each in worn)
        self._overlaps.note(placement, frame, is_boundary)
        self._add("object", owner, relief_causes(placement, worn, frame))
        names = {name for material in worn for name in self._graph("Material", material).attributes}
        self._add("object", owner, attribute_causes(placement, names, frame))
        if any(self._graph("Material", material).has_volume for material in worn):
            self._add("object", owner, self._volumes.note(placement, frame))

    def _graph(self, root: str, owner: Any) -> Examined:
        """Of a material or a world."""
        key = identity(owner)
        if key not in self._graphs:
            examined = examine_material(owner) if root == "Material" else examine_world(owner)
            self._graphs[key] = root, examined
            self._check(root.lower(), owner, root)
            self._add(root.lower(), owner, [*examined.causes, *output_causes(owner)])
            self._add("world", owner, world_medium_causes(owner) if root == "World" else ())
            for cause in eevee_causes(owner) if self._uses_eevee else ():
                self.report.add(Subject(root.lower(), owner.name), cause, "eevee")
        return self._graphs[key][1]

    def _visit_camera(self, camera: Any, frame: Frame) -> None:
        if camera.type != "CAMERA":
            self._add("camera", camera, ["it is no camera object"])
            return
        self._check("camera", camera.data, "Camera", named_by=camera)
        self._add("camera", camera, camera_causes(camera, frame))


def survey_old_blender(scene: Any, report: Report) -> None:
    """Its evaluated scene cannot be read, so all materials that objects wear count."""
    report.add(Subject("scene", scene.name), f"Sheaf's engine needs Blender {FIRST_VERSION[0]}."
               f"{FIRST_VERSION[1]} or later, and this is {bpy.app.version_string}")
    if not uses_eevee(scene):
        return
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    members = [instance.object.original for instance in instances]
    for material in {slot.material for member in {*members, *scene.objects} if not member.hide_render
                     for slot in member.material_slots if slot.material}:
        for cause in eevee_causes(material):
            report.add(Subject("material", material.name), cause, "eevee")


class Settled(Exception):
    """Ends a survey whose later frames could not change the engine."""


def findings(scene: Any, view_layers: Sequence[Any], frames: Sequence[int],
             export: Callable[[Frame], None] | None = None, despite_findings: bool = False) -> list[Finding]:
    """Empty if Sheaf gives Cycles' picture of those frames.

    Evaluation can take long, so `export`, an Exporter's `visit`, may share it. It gets each frame of the
    first view layer for as long as nothing has been found, or with `despite_findings` to the end.
    Without one, the survey ends with the first frame that settles on Cycles.
    """
    if bpy.app.version < FIRST_VERSION:
        report = Report()
        survey_old_blender(scene, report)
        return report.findings()
    survey, may_need_eevee = Survey(scene, view_layers), uses_eevee(scene)

    def visit_and_export(frame: Frame) -> None:
        survey.visit(frame)
        if export and (despite_findings or not survey.report):
            export(frame)

    def only_visit(frame: Frame) -> None:
        survey.visit(frame)
        if not export and survey.report and not may_need_eevee:
            raise Settled

    with contextlib.suppress(Settled):
        for layer in view_layers:
            is_exported = bool(export) and layer == view_layers[0]
            evaluate_frames(scene, layer, frames, visit_and_export if is_exported else only_visit,
                            with_steps=is_exported or needs_steps())
    return survey.report.findings()
