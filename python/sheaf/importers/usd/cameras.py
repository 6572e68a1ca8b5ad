"""Cameras. Their apertures and focal lengths are in tenths of the stage's unit."""

import math
from typing import Any

from pxr import Sdf, UsdGeom, UsdRender

import sheaf

from ..conversion import BadInput

TENTH = 0.1


def is_viewport(prim: Any) -> bool:
    """Omniverse used to save the cameras of its own windows."""
    return bool(prim.GetName().startswith("OmniverseKit_"))


def default_camera(stage: Any) -> Any:
    """The path of the one that the stage's render settings or Omniverse's viewport use, or None."""
    settings = UsdRender.Settings.GetStageRenderSettings(stage)
    if settings and (targets := settings.GetCameraRel().GetForwardedTargets()):
        return targets[0]
    bound = stage.GetRootLayer().customLayerData.get("cameraSettings", {}).get("boundCamera")
    return Sdf.Path(bound) if bound else None


def has_exposure(prim: Any, time: float) -> bool:
    return not math.isclose(UsdGeom.Camera(prim).ComputeLinearExposureScale(time), 1, rel_tol=0.01)


def read_camera(prim: Any, carrier: int, metres: float, time: float) -> sheaf.Camera:
    lens = UsdGeom.Camera(prim).GetCamera(time)
    width, height = lens.horizontalAperture, lens.verticalAperture
    is_flat = lens.projection == lens.Orthographic
    if not (width > 0 and height > 0 and (is_flat or lens.focalLength > 0)):
        raise BadInput(f"{prim.GetPath()}: its apertures and its focalLength must be above 0")
    has_blur = lens.fStop > 0 and lens.focusDistance > 0 and not is_flat
    # Blender's users know a camera by the name of its object, which is the prim above.
    parent = prim.GetParent()
    name = None if parent.IsPseudoRoot() else parent.GetAttribute("userProperties:blender:object_name")
    return sheaf.Camera(
        name=name.Get() if name else prim.GetName(), alias=str(prim.GetPath()), object=carrier,
        orthographic=is_flat, half_height=height / 2 * (TENTH * metres if is_flat else 1 / lens.focalLength),
        aspect=width / height, fit="width" if width >= height else "height",
        shift=(lens.horizontalApertureOffset / height, lens.verticalApertureOffset / height),
        near_clip=max(lens.clippingRange.min, 0) * metres,
        far_clip=min(max(lens.clippingRange.max, 0) * metres, 1e18),
        lens_radius=lens.focalLength * TENTH * metres / (2 * lens.fStop) if has_blur else 0,
        focus_distance=lens.focusDistance * metres if has_blur else 0)
