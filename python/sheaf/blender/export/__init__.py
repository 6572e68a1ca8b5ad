"""Writes Sheaf's format straight from the scene that Blender 4.2 or later evaluates for a render.

evaluation.py steps through the frames, and snapshots.py makes a scene of each. What the format cannot hold is
left out without a word: it is the package `support` that tells of it.
"""

from .snapshots import Exporter as Exporter, export_frames as export_frames  # noqa: F401
