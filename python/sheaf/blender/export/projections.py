"""What a camera of Blender's sees, as a rectangle of film in the units of Sheaf's projection."""

import math
from typing import Any, NamedTuple


class Projection(NamedTuple):
    """Of the whole frame, before any shift."""

    width: float
    height: float
    fit: str
    fields: dict[str, Any]  # of a sheaf.Camera
    centre: tuple[float, float] = (0, 0)


def fitted_side(data: Any, aspect: float) -> float:
    """Blender measures sensor, scale and shift along one side of its frame. This is its length in heights."""
    return {"HORIZONTAL": aspect, "VERTICAL": 1, "AUTO": max(aspect, 1)}[data.sensor_fit]


def fitted(data: Any, aspect: float, length: float, **fields: Any) -> Projection:
    height = length / fitted_side(data, aspect)
    fit = {"HORIZONTAL": "width", "VERTICAL": "height", "AUTO": "longer"}[data.sensor_fit]
    return Projection(height * aspect, height, fit, fields)


def stretched(left: float, right: float, bottom: float, top: float, **fields: Any) -> Projection:
    return Projection(right - left, top - bottom, "both", fields, ((left + right) / 2, (bottom + top) / 2))


def square(reach: float, **fields: Any) -> Projection:
    return stretched(-reach, reach, -reach, reach, **fields)


def read_panorama(data: Any, aspect: float, sensor: float) -> Projection | None:
    kind, half_fov = data.panorama_type, data.fisheye_fov / 2
    if kind == "EQUIRECTANGULAR":
        return stretched(data.longitude_min, data.longitude_max, data.latitude_min, data.latitude_max,
                         panorama="equirectangular")
    if kind == "EQUIANGULAR_CUBEMAP_FACE":
        return square(math.pi / 4, panorama="cube_face")
    if kind == "CENTRAL_CYLINDRICAL" and data.central_cylindrical_radius > 0:
        return stretched(data.central_cylindrical_range_u_min, data.central_cylindrical_range_u_max,
                         data.central_cylindrical_range_v_min / data.central_cylindrical_radius,
                         data.central_cylindrical_range_v_max / data.central_cylindrical_radius,
                         panorama="cylindrical")
    if kind == "MIRRORBALL":
        return square(1, panorama="equisolid")
    if kind == "FISHEYE_EQUIDISTANT":
        return square(half_fov, panorama="fisheye", max_angle=half_fov)
    if kind == "FISHEYE_EQUISOLID":
        return fitted(data, aspect, sensor / (2 * data.fisheye_lens), panorama="equisolid",
                      max_angle=half_fov)
    if kind == "FISHEYE_LENS_POLYNOMIAL":
        terms = tuple(-getattr(data, f"fisheye_polynomial_k{power}") for power in range(5))
        return fitted(data, aspect, sensor, panorama="fisheye", max_angle=half_fov, polynomial=terms)
    return None


def sensor_of(data: Any) -> float:
    return float(data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width)


def known_panorama(data: Any, aspect: float) -> Projection | None:
    """None where Sheaf lacks it, or where one of its ranges is empty or runs backward."""
    found = read_panorama(data, aspect, sensor_of(data))
    return found if found and min(found.width, found.height) > 0 else None


def read_projection(data: Any, aspect: float) -> Projection:
    """`aspect` is the frame's as it is shown. What Sheaf lacks is given a perspective."""
    if data.type == "ORTHO":
        return fitted(data, aspect, data.ortho_scale, orthographic=True)
    panorama = known_panorama(data, aspect) if data.type == "PANO" else None
    return panorama or fitted(data, aspect, sensor_of(data) / data.lens)
