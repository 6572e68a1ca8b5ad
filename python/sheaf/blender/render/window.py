"""Which of a frame's pixels Blender renders, and which of them the user gets. All count from the top left."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy

from sheaf.blender.render.properties import override


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def overlap(self, other: "Rect") -> "Rect | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width, height = min(self.right, other.right) - x, min(self.bottom, other.bottom) - y
        return Rect(x, y, width, height) if width > 0 and height > 0 else None

    def moved(self, right: int, down: int) -> "Rect":
        return Rect(self.x + right, self.y + down, self.width, self.height)

    def slices_in(self, outer: "Rect") -> tuple[slice, slice]:
        """Its rows and columns in an array that covers `outer`."""
        inner = self.moved(-outer.x, -outer.y)
        return slice(inner.y, inner.bottom), slice(inner.x, inner.right)


# A render region as Blender stores it: left, right, bottom and top, as shares of the frame.
Border = tuple[float, float, float, float]
NO_BORDER: Border = (0, 1, 0, 1)


@dataclass(frozen=True)
class Window:
    frame: Rect  # all that the camera sees
    rendered: Rect  # the render region
    cropped: bool

    @property
    def picture(self) -> Rect:
        """What Blender's result covers."""
        return self.rendered if self.cropped else self.frame

    @property
    def width(self) -> int:
        return self.picture.width

    @property
    def height(self) -> int:
        return self.picture.height

    def narrowed(self, rect: Rect) -> "Window":
        """Renders no more than `rect`. Blender has no empty region, so one that would be stays as it is."""
        return replace(self, rendered=self.rendered.overlap(rect) or self.rendered)

    def apply(self, render: Any) -> None:
        frame, rendered = self.frame, self.rendered
        override(render, resolution_x=frame.width, resolution_y=frame.height, resolution_percentage=100,
                 use_border=rendered != frame, use_crop_to_border=self.cropped)

        def share(pixels: int, side: int) -> float:
            # Blender rounds down, so each edge is put a little way into its pixel.
            return float(numpy.float32(min((pixels + 0.25) / side, 1)))

        override(render, border_min_x=share(rendered.x, frame.width),
                 border_max_x=share(rendered.right, frame.width),
                 border_min_y=share(frame.height - rendered.bottom, frame.height),
                 border_max_y=share(frame.height - rendered.y, frame.height))


def window_of(width: int, height: int, border: Border = NO_BORDER, cropped: bool = False) -> Window:
    # Blender multiplies in single precision, which decides the pixel where an edge lies on a boundary.
    left, right, bottom, top = (int(numpy.float32(share) * numpy.float32(side))
                                for share, side in zip(border, (width, width, height, height)))
    frame = Rect(0, 0, width, height)
    rendered = frame.overlap(Rect(left, height - top, right - left, top - bottom))
    return Window(frame, rendered or frame, cropped)


def read_border(render: Any) -> Border:
    if not render.use_border:
        return NO_BORDER
    return render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y


def read_window(render: Any) -> Window:
    width, height = (max(1, side * render.resolution_percentage // 100)
                     for side in (render.resolution_x, render.resolution_y))
    return window_of(width, height, read_border(render), render.use_border and render.use_crop_to_border)


def scaled_window(render: Any, width: int, height: int) -> Window | None:
    """The file's window at the resolution that gives a picture of this size. None if the size has another
    shape than the file's picture, by more than rounding explains."""
    own, border = read_window(render), read_border(render)
    if (width, height) == (own.width, own.height):
        return own
    aspect = own.frame.width / own.frame.height

    def frame_sides(pixels: int, low: float, high: float) -> range:
        if not own.cropped or high <= low:
            return range(pixels, pixels + 1)
        return range(max(pixels, int((pixels - 1) / (high - low))), int((pixels + 1) / (high - low)) + 1)

    heights = frame_sides(height, *border[2:])
    candidates = [(abs(across / aspect - down), across, down) for across in frame_sides(width, *border[:2])
                  for down in range(int((across - 1) / aspect), int((across + 1) / aspect) + 2)
                  if down in heights]
    for _, across, down in sorted(candidates):
        window = window_of(across, down, border, own.cropped)
        if (window.width, window.height) == (width, height):
            return window
    return None
