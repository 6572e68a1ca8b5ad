"""The strands of a particle system, with its children. Blender gives them only a point at a time."""

from collections.abc import Iterator
from itertools import chain, product, repeat, starmap
from typing import Any

import numpy as np

from ...srgb import srgb_to_linear
from .mesh_attributes import Column
from .mesh_data import Floats
from .placements import Placement
from .strands import Strands


def hair_modifiers(placement: Placement) -> Iterator[Any]:
    """What an object's geometry nodes instance has none of that object's hair."""
    member = placement.source
    if not placement.shows_hair or member.type != "MESH" or placement.data not in (None, member.data):
        return
    for modifier in member.modifiers:
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
            settings = modifier.particle_system.settings
            if settings.type == "HAIR" and settings.render_type == "PATH":
                yield modifier


def gather(vectors: Any, count: int, width: int) -> Floats:
    return np.fromiter(chain.from_iterable(vectors), np.float32, count * width).reshape(count, width)


class ParticleHair:
    def __init__(self, member: Any, modifier: Any, first: int) -> None:
        """`first` is how many strands the object's earlier systems have."""
        self._member, self._modifier, self._first = member, modifier, first
        self._system = system = modifier.particle_system
        self.settings = system.settings
        parents, children = len(system.particles), len(system.child_particles)
        # Children take the place of their parents.
        self.numbers = range(parents if children and self.settings.child_type != "NONE" else 0,
                             parents + children)

    def read_strands(self) -> Strands:
        settings, count = self.settings, len(self.numbers)
        steps = 2 ** settings.render_step + 1
        steps += settings.kink_extra_steps if settings.kink == "SPIRAL" else 0
        co_hair, member = self._system.co_hair, self._member
        in_world = gather((co_hair(member, particle_no=number, step=step)[:]
                           for number, step in product(self.numbers, range(steps))), count * steps, 3)
        in_world = in_world.reshape(count, steps, 3)
        for step in range(1, steps):  # Past the end of a strand that has been cut short, Blender gives zeros.
            ended = ~in_world[:, step].any(axis=1)
            in_world[ended, step] = in_world[ended, step - 1]
        to_object = np.array(member.matrix_world.inverted_safe())
        positions = in_world.reshape(-1, 3) @ to_object[:3, :3].T + to_object[:3, 3]
        return Strands(positions.astype(np.float32), np.arange(count + 1, dtype=np.int32) * steps)

    def radii(self, strands: Strands) -> Floats:
        """The settings that Blender's API calls radii are diameters."""
        settings = self.settings
        power = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-30)
        taper = (1 - strands.intercepts()).clip(0) ** power
        diameters = settings.tip_radius + taper * (settings.root_radius - settings.tip_radius)
        if settings.use_close_tip:
            diameters[strands.offsets[1:] - 1] = 0
        radii: Floats = (diameters * settings.radius_scale / 2).astype(np.float32)
        return radii

    def read_attribute(self, strands: Strands, name: str) -> Column | None:
        """A strand has the emitter's coordinates, UVs and colours at its root."""
        mesh, (kind, _, layer) = self._member.data, name.partition(":")
        if name == "generated":
            middle, reach = np.array(mesh.texspace_location), np.array(mesh.texspace_size)
            scale = np.divide(0.5, reach, out=np.zeros(3), where=reach != 0)
            return Column("CURVE", ((strands.roots() - middle) * scale + 0.5).astype(np.float32))
        if name == "uv:":
            layer = next((each.name for each in mesh.uv_layers if each.active_render), "")
        if kind in ("uv", "geometry") and (index := mesh.uv_layers.find(layer)) >= 0:
            return Column("CURVE", self._on_emitter(self._system.uv_on_emitter, 2, uv_no=index))
        if kind in ("color", "geometry") and (index := mesh.vertex_colors.find(layer)) >= 0:
            encoded = self._on_emitter(self._system.mcol_on_emitter, 3, vcol_no=index)
            return Column("CURVE", srgb_to_linear(encoded))
        return strands.read_info(name, self._first)

    def _on_emitter(self, function: Any, width: int, **layer: int) -> Floats:
        """A child needs some particle too, though Blender does not look at it."""
        particles = self._system.particles
        owners = chain(particles if not self.numbers.start else (), repeat(particles[0]))

        def read(number: int, particle: Any) -> Any:
            return function(self._modifier, particle=particle, particle_no=number, **layer)[:]

        return gather(starmap(read, zip(self.numbers, owners)), len(self.numbers), width)
