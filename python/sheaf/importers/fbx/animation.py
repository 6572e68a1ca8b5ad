"""Takes. ufbx bakes their layers, curves and pivots into keys between which all moves linearly."""

import math
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np
import ufbx

from ...nodes import Animation, Track, ValueTrack
from .deformers import keyframe_weights
from .library import Array, active_take, is_from, view
from .stage import Stage

# Curves are sampled this often in a frame, so that motion blur and other frame rates follow them too.
STEPS_PER_FRAME = 4
MAX_STEPS = 1 << 16  # between two keys, or in a take that is sampled throughout

PROPERTIES = "translation", "rotation", "scale"
# What shows of a light or a camera, but has no dial.
UNPLAYED = {"InnerAngle", "OuterAngle", "FilmOffsetX", "FilmOffsetY"}


class Keys(NamedTuple):
    times: Array
    values: Array

    def is_constant(self) -> bool:
        return bool((self.values == self.values[0]).all())

    def at(self, times: Array, width: int = 1) -> Array:
        """A row for each time, of a value's first numbers."""
        return np.column_stack([np.interp(times, self.times, column) for column in self.values.T[:width]])


class Channel(NamedTuple):
    """The keys of a track, and all else that it has."""

    kind: type[Track] | type[ValueTrack]
    subject: dict[str, Any]
    keys: Keys

    def drives(self) -> tuple[Any, ...]:
        return tuple(self.subject.items())

    def moves_a_node(self) -> bool:
        return self.subject.get("property") in PROPERTIES


def of_object(index: int, name: str, keys: Keys, **fields: str) -> Channel:
    return Channel(Track, dict(object=index, property=name, **fields), keys)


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

    def channels(self) -> list[Channel]:
        channels = [*self._transforms(), *self._aims(), *self._switches(), *self._blends(), *self._dials()]
        self._warn_of_the_rest()
        return channels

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
            yield of_object(index, name, Keys(times, np.array(values)))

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
                    yield of_object(node.typed_id, name, keys)

    def _aims(self) -> Iterator[Channel]:
        for index, aim in self._stage.aims.items() if len(self._baked.nodes) else ():
            yield from self._sampled(index, lambda time: aim.transform(self._stack.anim, time))

    def _switches(self) -> Iterator[Channel]:
        for index, nodes in self._stage.switches.items():
            if keyed := self._keys_on(nodes, "Visibility"):
                times = all_times(list(keyed.values()))
                shows = np.all([keyed[node].at(times) >= 0.5 if node in keyed else
                                np.full((len(times), 1), node.visible) for node in nodes], axis=0)
                yield of_object(index, "visible", Keys(times, shows.astype(float)), interpolation="step")

    def _blends(self) -> Iterator[Channel]:
        for index, channels in self._stage.blends.items():
            if not (keyed := self._keys_on(channels, "DeformPercent")):
                continue
            turns = [crossings(keys, [0, *(100 * each.target_weight for each in channel.keyframes)])
                     for channel, keys in keyed.items() if len(channel.keyframes) > 1]
            times = np.unique(np.concatenate([all_times(list(keyed.values())), *turns]))
            weights = [keyframe_weights(channel, keyed[channel].at(times)[:, 0] / 100 if channel in keyed
                                        else np.full(len(times), channel.weight)) for channel in channels]
            yield of_object(index, "weights", Keys(times, np.hstack(weights)))

    def _dials(self) -> Iterator[Channel]:
        for element, at_rest, subject, formula in self._stage.dials:
            keyed = {name: self._props[element, name] for name in at_rest if (element, name) in self._props}
            if not keyed:
                continue
            times = np.union1d(all_times(list(keyed.values())), self._steps())
            values = formula(*(keyed[name].at(times, np.size(value)) if name in keyed else value
                               for name, value in at_rest.items()))
            for number, column in enumerate(values.T):
                yield Channel(ValueTrack, dict(subject, element=number), Keys(times, column[:, None]))

    def _warn_of_the_rest(self) -> None:
        for (element, name), keys in self._props.items():
            matters = isinstance(element, (ufbx.Material, ufbx.Texture)) or name in UNPLAYED
            if matters and not keys.is_constant():
                kind = type(element).__name__.lower()
                self._stage.conversion.warn(f"the keys on a {kind}'s {name} do not play")


def track(channel: Channel, ends: Array) -> Any:
    """It spans the take, so that --frames all does."""
    times, values = channel.keys
    if channel.keys.is_constant():
        times, values = ends, values[[0, 0]]
    if ends[0] < times[0]:
        times, values = np.r_[ends[0], times], np.r_[values[:1], values]
    if ends[1] > times[-1]:
        times, values = np.r_[times, ends[1]], np.r_[values, values[-1:]]
    return channel.kind(**channel.subject, times=times, values=values.ravel())


def animation_of(stack: ufbx.AnimStack, channels: list[Channel]) -> Animation:
    ends = np.array([stack.time_begin, stack.time_end])
    if ends[0] >= ends[1]:  # The file gives none, and ufbx has put the keys of what holds still at 0.
        moving = [each.keys for each in channels if not each.keys.is_constant()]
        ends = all_times(moving or [each.keys for each in channels])[[0, -1]]
    return Animation(name=stack.name, tracks=[track(each, ends) for each in channels if each.kind is Track],
                     value_tracks=[track(each, ends) for each in channels if each.kind is ValueTrack])


def let_play_together(takes: list[list[Channel]]) -> None:
    """Blender writes a take for each object's action, and repeats the keys of shapes and lenses in each.
    Those alone must not make the takes alternatives, so they are left to the first that has them."""
    driven: set[tuple[Any, ...]] = set()
    for channels in takes:
        moves = [each.drives() for each in channels if each.moves_a_node()]
        if moves and driven.isdisjoint(moves):
            channels[:] = [each for each in channels if each.drives() not in driven]
            driven.update(each.drives() for each in channels)


def read_animations(stage: Stage) -> list[Animation]:
    """The take that was open comes first, since that is the one that plays."""
    active = active_take(stage.conversion) if len(stage.file.anim_stacks) > 1 else None
    stacks = sorted(stage.file.anim_stacks, key=lambda stack: bool(stack.name != active))
    takes = [Take(stage, stack).channels() for stack in stacks]
    if is_from(stage.file, "Blender"):
        let_play_together(takes)
    return [animation_of(stack, channels) for stack, channels in zip(stacks, takes) if channels]
