"""The list: each kind of data, and each setting, under which Sheaf is known to give Cycles' picture.

A setting is named by its path in Blender's Python API, from one of the roots Scene, ViewLayer, Collection (in
a view layer), Object, Lamp, LampObject, Camera, Material, World and Mesh. One that has rows may take only
their values. One that has none, and is not inert, must have its default.

Each row stands under the script in tests/farm/blends whose scene uses it. A test that calls assert_trusted
sees that the scene does so, that `auto` gives it to Sheaf, and that both engines draw it alike.
"""

from typing import NamedTuple

ANY = ...


class Row(NamedTuple):
    path: str
    value: object = ANY


def rows(owner: str, *free: str, **fixed: object) -> list[Row]:
    """The settings `free` may have any value. Each of the others may have the given one, or any of a list."""
    return [Row(f"{owner}.{name}") for name in free] + [
        Row(f"{owner}.{name}", value) for name, values in fixed.items()
        for value in (values if isinstance(values, list) else [values])]


ROWS: dict[str, list[Row]] = {
    "objects": [
        *rows("Object", type="MESH"),
        *rows("Object", "instance_type", "instance_collection", "show_instancer_for_render",
              "use_instance_vertices_rotation", "use_instance_faces_scale", "instance_faces_scale"),
        *rows("Collection", "exclude"),
        *rows("Scene", "background_set"),
        *rows("Scene.render", "use_simplify", "frame_map_old", "frame_map_new"),
        *rows("Camera", "ortho_scale", type="ORTHO"),
        *rows("ViewLayer", use_solid=True, use_sky=True),
    ],
    "lights": [
        *rows("Object", type="LIGHT"),
        *rows("LampObject", visible_camera=False),
        *rows("Lamp", "color", "energy", "exposure", "normalize", "use_temperature", "temperature", "angle",
              "size", "size_y", type=["POINT", "SUN", "AREA"],
              shape=["SQUARE", "RECTANGLE", "DISK", "ELLIPSE"]),
        *rows("Camera", "lens", "sensor_width", "shift_x", "shift_y", type="PERSP", sensor_fit="AUTO"),
        *rows("Camera.dof", "use_dof", "focus_distance", "aperture_fstop"),
        *rows("Scene.cycles", pixel_filter_type="BOX"),
    ],
    "light_cases": [
        *rows("Lamp", "shadow_soft_size", "use_soft_falloff", "spot_size", "spot_blend", "spread",
              "use_shadow", type="SPOT"),
        *rows("Lamp.cycles", "use_multiple_importance_sampling", "max_bounces", "is_portal"),
        *rows("LampObject", "visible_diffuse", "visible_glossy", "visible_transmission", visible_camera=True),
        *rows("World.cycles_visibility", "camera", "diffuse", "glossy", "transmission"),
    ],
    "linking": rows("Object.light_linking", "receiver_collection", "blocker_collection"),
    "settings": [
        *rows("Scene.render", "use_border", "use_crop_to_border", "border_min_x", "border_min_y",
              "border_max_x", "border_max_y"),
        *rows("Scene.cycles", "max_bounces", "diffuse_bounces", "glossy_bounces", "transmission_bounces",
              "sample_clamp_direct", "sample_clamp_indirect", "filter_width", pixel_filter_type="GAUSSIAN"),
        *rows("ViewLayer", "material_override", "world_override"),
        *rows("Camera", "sensor_height", "clip_start", "clip_end", sensor_fit="VERTICAL"),
    ],
    "optics": [
        *rows("Scene.cycles", "blur_glossy", "caustics_reflective", "caustics_refractive",
              "transparent_max_bounces", "film_exposure", "film_transparent_glass",
              "film_transparent_roughness"),
        *rows("Scene.render", "pixel_aspect_x", "pixel_aspect_y"),
        *rows("Camera.dof", "aperture_blades", "aperture_rotation", "aperture_ratio"),
        *rows("Camera", "panorama_type", "latitude_min", "latitude_max", "longitude_min", "longitude_max",
              "fisheye_fov", "fisheye_lens", *(f"fisheye_polynomial_k{power}" for power in range(5)),
              *(f"central_cylindrical_range_{end}" for end in ("u_min", "u_max", "v_min", "v_max")),
              "central_cylindrical_radius", type="PANO"),
        *rows("Object", "visible_camera", "visible_diffuse", "visible_glossy", "visible_transmission",
              "visible_shadow", "is_holdout", "is_shadow_catcher", "shadow_terminator_geometry_offset",
              "shadow_terminator_shading_offset"),
        *rows("Collection", "holdout", "indirect_only"),
    ],
    "grids": [*rows("Object", type="VOLUME"), *rows("ViewLayer", use_volumes=True)],
    "hair": [
        *rows("Object", type=["CURVES", "POINTCLOUD"]),
        *rows("Scene.cycles_curves", "shape", "subdivisions"),
        *rows("ViewLayer", use_strand=True),
    ],
    "blur": [
        *rows("Scene.render", "use_motion_blur", "motion_blur_shutter",
              motion_blur_position=["START", "CENTER", "END"]),
        *rows("ViewLayer", "use_motion_blur"),
        *rows("Object.cycles", "use_motion_blur", "use_deform_motion", "motion_steps"),
    ],
    "volumes": [
        *rows("Scene.cycles", "volume_bounces"),
        *rows("Object", "visible_volume_scatter"),
        *rows("LampObject", "visible_volume_scatter"),
        *rows("World.cycles_visibility", "scatter"),
    ],
    "passes": [
        *rows("ViewLayer", "pass_alpha_threshold", *(f"use_pass_{name}" for name in (
            "mist", "normal", "vector", "object_index", "material_index", "emit", "environment",
            *(f"{lobe}_{part}" for lobe in ("diffuse", "glossy", "transmission")
              for part in ("direct", "indirect", "color"))))),
        *rows("ViewLayer.cycles", "denoising_store_passes"),
    ],
    "cut_out": [
        *rows("Scene.render", "film_transparent"),
        *rows("Scene.cycles", pixel_filter_type="BLACKMAN_HARRIS"),
        *rows("Scene", "timeline_markers"),
        *rows("Camera", sensor_fit="HORIZONTAL"),
        *rows("Camera.dof", "focus_object", "focus_subtarget"),
    ],
}

# Settings that count only while a switch beside them is on. To trust the switch brings them under the list.
SWITCHES = {
    "Scene.render.use_border": "border_* use_crop_to_border",
    "Scene.render.use_freestyle": "line_thickness*",
    "Scene.render.use_multiview": "views views_format stereo_views",
    "Scene.cycles.film_transparent_glass": "film_transparent_roughness",
    "Scene.cycles.use_camera_cull": "camera_cull_margin",
    "Scene.cycles.use_distance_cull": "distance_cull_margin",
    "Scene.cycles.use_fast_gi": "fast_gi_method ao_bounces*",
    "Scene.cycles.use_sample_subset": "sample_subset_length",
    "Camera.dof.use_dof": "focus_* aperture_*",
    "Lamp.use_temperature": "temperature",
}
