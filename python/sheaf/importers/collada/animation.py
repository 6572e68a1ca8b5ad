"""Animations. All of a file's play together, and drive nodes' transform elements and morphs' weights."""

import re
from typing import Any, Iterator, NamedTuple, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from ...nodes import Animation, Track
from ..transforms import quaternions_of
from .document import Array, Document
from .placement import LENGTHS, local_matrix, unit, values_of
from .stage import Stage

# Curves, and angles that may turn any number of times between two keys, are sampled this often in a second.
RATE = 120
MAX_STEPS = 1 << 16

TARGET = re.compile(r"(?P<path>.*?)(?:\.(?P<member>X|Y|Z|ANGLE)"
                    r"|\((?P<first>\d{1,9})\)(?:\((?P<second>\d)\))?)?")
MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}


def bezier(points: Sequence[Array], share: Array) -> Array:
    rest = 1 - share
    return np.asarray(rest ** 3 * points[0] + 3 * rest * share * (rest * points[1] + share * points[2]) +
                      share ** 3 * points[3])


class Curve:
    def __init__(self, document: Document, sampler: Element) -> None:
        inputs = document.inputs(sampler, "INPUT", "OUTPUT")
        self.times, values = (document.source(inputs[name]).ravel() for name in ("INPUT", "OUTPUT"))
        count = len(self.times)
        are_sound = count and (np.diff(self.times) >= 0).all() and (np.abs(self.times) < 1e9).all()
        if not are_sound or not len(values) or len(values) % count:
            raise document.fault(sampler, "it needs times in rising order, and as many values")
        self.values = np.nan_to_num(values).clip(-1e17, 1e17).reshape(count, -1)
        kinds = document.names(inputs["INTERPOLATION"]) if "INTERPOLATION" in inputs else []
        self.kinds = np.resize(kinds or ["LINEAR"], count)
        tangents = [document.source(inputs[name]) for name in ("OUT_TANGENT", "IN_TANGENT") if name in inputs]
        # A Bézier handle is a time and a value. Any other kind of curve is taken as straight.
        self._handles = [each.reshape(count, -1, 2) for each in tangents if each.size == 2 * self.values.size]

    def key_times(self) -> Array:
        """With the last moment before each step, as a track's floats have it."""
        steps = self.times[1:][self.kinds[:-1] == "STEP"].astype(np.float32)
        return np.concatenate([self.times.astype(np.float32), np.nextafter(steps, np.float32(-np.inf))])

    def at(self, times: Array) -> Array:
        keys = self.times.astype(np.float32)
        before = (np.searchsorted(keys, times, "right") - 1).clip(0)
        after = np.minimum(before + 1, len(keys) - 1)
        span = (keys[after] - keys[before]).astype(float)
        share = ((times - keys[before]) / np.where(span > 0, span, np.inf)).clip(0, 1)[:, None]
        kinds, first, last = self.kinds[before, None], self.values[before], self.values[after]
        values = first + np.where(kinds == "STEP", 0, share) * (last - first)
        if len(self._handles) < 2:
            return np.asarray(values)
        leaving, arriving = self._handles[0][before], self._handles[1][after]
        along = keys[before, None], leaving[..., 0], arriving[..., 0], keys[after, None]
        low = np.zeros_like(values)
        for halving in range(1, 25):
            low += 0.5 ** halving * (bezier(along, low + 0.5 ** halving) <= times[:, None])
        curved = bezier((first, leaving[..., 1], arriving[..., 1], last), low)
        return np.where((kinds == "BEZIER") & (share > 0), curved, values)


class Channel(NamedTuple):
    curve: Curve
    first: int  # of the numbers that it drives


def sample_times(channels: Sequence[Channel], is_baked: bool) -> Array:
    times = np.concatenate([each.curve.key_times() for each in channels])
    if not is_baked:
        first, last = np.ceil(times.min() * float(RATE)), np.floor(times.max() * float(RATE))
        steps = np.arange(first, last, 1 + (last - first) // MAX_STEPS) / RATE
        times = np.r_[times, steps.astype(np.float32)]
    return np.array(np.unique(times))


def play(channels: Sequence[Channel], at_rest: Array, times: Array) -> Array:
    values = np.tile(at_rest, (len(times), 1))
    for curve, first in channels:
        driven = values[:, first:first + curve.values.shape[1]]
        driven[:] = curve.at(times)[:, :driven.shape[1]]
    return values


def node_tracks(stage: Stage, node: Element, steps: dict[Element, list[Channel]]) -> Iterator[Track]:
    """Between whole matrices, which are baked poses, a node turns by the shortest way. Shear is lost."""
    channels = [each for group in steps.values() for each in group]
    times = sample_times(channels, all(each.curve.values.shape[1] == 16 for each in channels))
    matrices = local_matrix(stage.document, node, {step: play(group, values_of(stage.document, step), times)
                                                   for step, group in steps.items()})
    axes = matrices[:, :3, :3].swapaxes(1, 2)
    signs = np.where(np.linalg.det(axes) < 0, -1, 1)[:, None]
    tracks: dict[Any, Array] = dict(translation=matrices[:, :3, 3],
                                    scale=np.linalg.norm(axes, axis=2) * signs, rotation=quaternions_of(
                                        (unit(axes) * signs[..., None]).swapaxes(1, 2)))
    for index in stage.objects_of[node]:
        for name, values in tracks.items():
            yield Track(object=index, property=name, times=times, values=values.ravel())


def find_step(stage: Stage, path: str) -> tuple[Element, Element] | None:
    """The node and its transform element, from an id and the sids below it."""
    name, *sids = path.split("/")
    node = stage.document.find(name, "node")
    for sid in sids[:-1]:
        below = [] if node is None else list(node.iter("node"))
        node = next((each for each in below if each.get("sid") == sid), None)
    if node is None or node not in stage.objects_of or not sids:
        return None
    return next(((node, each) for each in node if each.tag in LENGTHS and each.get("sid") == sids[-1]), None)


def read_animations(stage: Stage) -> list[Animation]:
    document = stage.document
    nodes: dict[Element, dict[Element, list[Channel]]] = {}
    weights: dict[str, list[Channel]] = {morph.weights_id: [] for morph in stage.morphs.values()}
    for element in document.root.iterfind("library_animations//channel"):
        target = TARGET.fullmatch(element.get("target", "").strip())
        found = find_step(stage, target["path"]) if target else None
        if not target or not (found or target["path"] in weights):
            stage.conversion.warn("only the animation of nodes' transforms and of morphs plays")
            continue
        first = MEMBERS.get(target["member"], 0) + int(target["first"] or 0) + 4 * int(target["second"] or 0)
        if found:
            channels = nodes.setdefault(found[0], {}).setdefault(found[1], [])
        else:
            channels = weights[target["path"]]
        channels.append(Channel(Curve(document, document.follow(element, "source", "sampler")), first))
    tracks = [track for node, steps in nodes.items() for track in node_tracks(stage, node, steps)]
    for index, morph in stage.morphs.items():
        if channels := weights[morph.weights_id]:
            times = sample_times(channels, False)
            tracks.append(Track(object=index, property="weights", times=times,
                                values=play(channels, morph.weights, times).ravel()))
    return [Animation(tracks=tracks)] if tracks else []
