"""What may differ in a frame from the one that Blender evaluated before it."""

from typing import Any


def identity(data: Any) -> int:
    """Of a data-block. It is the same in every frame, and for the original and its evaluated copies."""
    return int(data.original.session_uid)


class Changes:
    """Blender reports all that depends on time, whether or not its value has changed, and does so from the
    first frame on. So this also tells what is animated."""

    def __init__(self, depsgraph: Any) -> None:
        self.updated: dict[int, Any] = {}  # evaluated data-blocks, by identity
        self._originals: dict[int, Any] = {}
        self.moved: set[int] = set()
        self.reshaped: set[int] = set()
        for update in depsgraph.updates:
            key = identity(update.id)
            self.updated[key], self._originals[key] = update.id, update.id.original
            if update.is_updated_transform:
                self.moved.add(key)
            if update.is_updated_geometry:
                self.reshaped.add(key)

    def include(self, earlier: "Changes", depsgraph: Any) -> None:
        """Adds those of an evaluation that nobody visited."""
        self.moved |= earlier.moved
        self.reshaped |= earlier.reshaped
        for key in earlier.updated.keys() - self.updated.keys():
            self._originals[key] = earlier._originals[key]
            self.updated[key] = self._originals[key].evaluated_get(depsgraph)

    def touch(self, data: Any) -> bool:
        return identity(data) in self.updated
