"""Takes. ufbx bakes their layers, curves and pivots into keys between which all moves linearly."""

import math
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np
import ufbx

from ...nodes import Animation, Track
from .deformers import keyframe_weights
from .library import Array, active_take, view
from .stage import Stage

# Curves are sampled this often in a frame, so that motion blur and other frame rates follow them too.
STEPS_PER_FRAME = 4
MAX_STEPS = 1 << 16  # between two keys, or in a take that is sampled throughout

PROPERTIES = "translation", "rotation", "scale"


class Keys(NamedTuple):
    times: Array
    values: Array

    def is_constant(self) -> bool:
        return bool((self.values == self.values[0]).all())

    def at(self, times: Array) -> Array:
        """Of keys that hold one number."""
        return np.interp(times, self.times, self.values[:, 0])


class Channel(NamedTuple):
    object: int
    property: Any
    keys: Keys
    interpolation: Any = "linear"


def keys_of(baked: Any) -> Keys:
    return Keys(view(baked)["time"].copy(), view(baked)["value"].copy())


def all_times(keys: Sequence[Keys]) -> Array:
    return np.array(np.unique(np.concatenate([each.times for each in keys])))


def goes_on(value: ufbx.AnimValue) -> bool:
    """Whether it cycles or keeps its slope beyond its keys."""
    return any(end.mode != ufbx.ExtrapolationMode.CONSTANT for curve in value.curves if curve
               for end in (curve.pre_extrapolation, curve.post_extrapolation))


def crossings(keys: Keys, levels: Sequence[float]) -> Array:
    """The times between keys at which they pass any of the levels."""
    before, after = keys.values[:-1, :1], keys.values[1:, :1]
    shares = (np.array(levels) - before) / np.where(after != before, after - before, np.inf)
    times = keys.times[:-1, None] + shares * np.diff(keys.times)[:, None]
    return np.asarray(times[(shares > 0) & (shares < 1)])


class Take:
    def __init__(self, stage: Stage, stack: ufbx.AnimStack) -> None:
        self._stage, self._stack = stage, stack
        self._baked = ufbx.bake_anim(stage.file, stack.anim, resample_rate=float(stage.fps * STEPS_PER_FRAME),
                                     max_keyframe_segments=MAX_STEPS, key_reduction_enabled=True,
                                     key_reduction_rotation=True)
        self._props = {(stage.file.elements[element.element_id], prop.name): keys_of(prop.keys)
                       for element in self._baked.elements for prop in element.props if len(prop.keys)}

    def animation(self) -> Animation | None:
        channels = [*self._transforms(), *self._aims(), *self._switches(), *self._blends()]
        self._warn_of_the_rest()
        if not channels:
            return None
        # What holds still has its keys at the take's ends. Where the file gives none, those would be at 0.
        moving = [each.keys for each in channels if not each.keys.is_constant()]
        ends = np.array([self._stack.time_begin, self._stack.time_end])
        if ends[0] >= ends[1]:
            ends = all_times(moving or [each.keys for each in channels])[[0, -1]]
        return Animation(name=self._stack.name, tracks=[track(channel, ends) for channel in channels])

    def _keys_on(self, elements: Sequence[Any], name: str) -> dict[Any, Keys]:
        return {element: self._props[element, name] for element in elements if (element, name) in self._props}

    def _steps(self) -> Array:
        """Even times throughout the take, on which its frames fall."""
        rate = self._stage.fps * STEPS_PER_FRAME
        first = math.floor(min(self._stack.time_begin, self._baked.key_time_min) * rate)
        last = math.ceil(max(self._stack.time_end, self._baked.key_time_max) * rate)
        return np.arange(first, last + 1, 1 + (last - first) // MAX_STEPS) / rate

    def _sampled(self, index: int, transform_at: Any) -> Iterator[Channel]:
        times = self._steps()
        for name, values in zip(PROPERTIES, zip(*map(transform_at, times.tolist()))):
            yield Channel(index, name, Keys(times, np.array(values)))

    def _transforms(self) -> Iterator[Channel]:
        anim = self._stack.anim
        # ufbx bakes a curve only as far as its keys go.
        endless = {prop.element for layer in self._stack.layers for prop in layer.anim_props
                   if goes_on(prop.anim_value)}
        for baked in self._baked.nodes:
            node = self._stage.file.nodes[baked.typed_id]
            if node in endless:
                yield from self._sampled(node.typed_id, lambda time: node.evaluate_transform(anim, time))
                continue
            for name in PROPERTIES:
                keys = keys_of(getattr(baked, f"{name}_keys"))
                # A track has only floats, so a place that holds still is better left to its object.
                if name != "translation" or (keys.values != node.local_transform.translation).any():
                    yield Channel(node.typed_id, name, keys)

    def _aims(self) -> Iterator[Channel]:
        for index, aim in self._stage.aims.items() if len(self._baked.nodes) else ():
            yield from self._sampled(index, lambda time: aim.transform(self._stack.anim, time))

    def _switches(self) -> Iterator[Channel]:
        """What is hidden shrinks to nothing."""
        for index, nodes in self._stage.switches.items():
            if keyed := self._keys_on(nodes, "Visibility"):
                times = all_times(list(keyed.values()))
                shows = np.all([keyed[node].at(times) >= 0.5 if node in keyed else
                                np.full(len(times), node.visible) for node in nodes], axis=0)
                yield Channel(index, "scale", Keys(times, shows[:, None] * np.ones(3)), "step")

    def _blends(self) -> Iterator[Channel]:
        for index, channels in self._stage.blends.items():
            if not (keyed := self._keys_on(channels, "DeformPercent")):
                continue
            turns = [crossings(keys, [0, *(100 * each.target_weight for each in channel.keyframes)])
                     for channel, keys in keyed.items() if len(channel.keyframes) > 1]
            times = np.unique(np.concatenate([all_times(list(keyed.values())), *turns]))
            weights = [keyframe_weights(channel, keyed[channel].at(times) / 100 if channel in keyed else
                                        np.full(len(times), channel.weight)) for channel in channels]
            yield Channel(index, "weights", Keys(times, np.hstack(weights)))

    def _warn_of_the_rest(self) -> None:
        for (element, name), keys in self._props.items():
            is_shown = isinstance(element, (ufbx.Camera, ufbx.Light, ufbx.Material, ufbx.Texture))
            if is_shown and not keys.is_constant():
                kind = type(element).__name__.lower()
                self._stage.conversion.warn(f"the keys on a {kind}'s {name} do not play")


def track(channel: Channel, ends: Array) -> Track:
    """It spans the take, so that --frames all does."""
    times, values = channel.keys
    if channel.keys.is_constant():
        times, values = ends, values[[0, 0]]
    if ends[0] < times[0]:
        times, values = np.r_[ends[0], times], np.r_[values[:1], values]
    if ends[1] > times[-1]:
        times, values = np.r_[times, ends[1]], np.r_[values, values[-1:]]
    return Track(object=channel.object, property=channel.property, interpolation=channel.interpolation,
                 times=times, values=values.ravel())


def read_animations(stage: Stage) -> list[Animation]:
    """The take that was open comes first, since that is the one that plays."""
    active = active_take(stage.conversion) if len(stage.file.anim_stacks) > 1 else None
    stacks = sorted(stage.file.anim_stacks, key=lambda stack: bool(stack.name != active))
    return [animation for stack in stacks if (animation := Take(stage, stack).animation())]
