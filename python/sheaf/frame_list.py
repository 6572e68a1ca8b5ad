"""Frame numbers as --frames has them."""

import re


def listed_frames(text: str) -> list[int]:
    """In rising order. It takes a list that common/job/frame_list.h has checked."""
    ranges = re.findall(r"(-?\d+)(?:-(-?\d+))?(?:x(\d+))?", text.lower().replace(" ", ""))
    return sorted({frame for first, last, step in ranges
                   for frame in range(int(first), int(last or first) + 1, int(step or 1))})
