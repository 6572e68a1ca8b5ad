"""Settings that have no bearing on whether the two engines agree, as patterns by the path of their owner.

Nothing here may change what Cycles draws from an evaluated scene, unless the comment above it names the
finding, or the part of Sheaf, that takes care of it.
"""

# The interface, editing tools, and Blender's other engines.
UNSEEN = {
    "Scene": """active_clip allow_preroll annotation audio_* cursor display eevee grease_pencil* hydra
                keying_sets* lock_frame_selection_to_range playback_loop_mode safe_areas show_* sync_mode
                time_jump_* tool_settings transform_orientation_slots unit_settings use_audio*
                use_preview_range sequencer_colorspace_settings""",
    "Scene.render": """anisotropic_filter bake bake_* use_bake_* engine filter_size hair_subdiv hair_type
                       preview_pixel_size sequencer_gl_preview use_high_quality_normals use_lock_interface
                       use_sequencer_override_scene_strip""",
    "Scene.cycles": "bake_type debug_* preview_* use_preview_* texture_limit texture_resolution",
    "ViewLayer": "active_* depsgraph eevee use_ao",
    "Collection": "hide_viewport",
    "Object": """active_* animation_visualization display display_* empty_* hide_probe_* hide_select
                 hide_surface_pick hide_viewport image_user lineart lock_* motion_path selection_sets
                 show_all_edges show_axis show_bounds show_empty_image_* show_in_front show_name
                 show_instancer_for_viewport show_texture_space show_transparent show_wire
                 use_empty_image_alpha use_grease_pencil_lights use_mesh_mirror_* use_shape_key_edit_mode
                 shadow_terminator_normal_offset use_camera_lock_parent
                 use_dynamic_topology_sculpting""",
    "Lamp": """*_factor contact_shadow_* cutoff_distance shadow_buffer_* shadow_cascade_* shadow_color
               shadow_filter_radius shadow_jitter_overblur shadow_maximum_resolution show_cone
               use_absolute_resolution use_contact_shadow use_custom_distance use_shadow_jitter use_square""",
    "Camera": "background_images composition_guide_color display_size lens_unit passepartout_alpha show_*",
    "Material": """alpha_threshold blend_method grease_pencil line_* lineart max_vertex_displacement paint_*
                   preview_render_type refraction_depth shadow_method show_transparent_back
                   surface_render_method texture_paint_* thickness_mode use_backface_culling*
                   use_preview_world use_raytrace_refraction use_screen_refraction use_sss_translucency
                   use_thickness_from_shadow use_transparency_overlap volume_intersection_method""",
    "World": "probe_resolution sun_* use_eevee_finite_volume use_sun_shadow*",
    "Mesh": """radial_symmetry remesh_* use_remesh_* use_mirror_* use_paint_* uv_layer_clone*
               uv_layer_stencil*""",
}

# How Cycles spends its time and memory. The picture that it converges to is the same.
EFFORT = {
    "Scene.render": "threads* use_persistent_data use_render_cache use_*texture_cache",
    "Scene.cycles": """*guiding* *scrambling_distance adaptive_* device direct_light_sampling_type
                       light_sampling_threshold min_light_bounces min_transparent_bounces sample_offset
                       samples sampling_pattern seed tile_size time_limit use_adaptive_sampling
                       use_animated_seed use_auto_tile use_layer_samples use_light_tree
                       volume_preview_step_rate""",
    "ViewLayer": "samples",
    "World.cycles": "sample_map_resolution sampling_method volume_sampling",
    "Material.cycles": "volume_sampling",
}

# What Blender has already applied to the scene that the export reads.
EVALUATED = {
    "Scene": """animation_data camera collection frame_* gravity objects rigidbody_world simulation_frame_*
                use_custom_simulation_range use_gravity view_layers world""",
    "Scene.render": "simplify_* use_simplify_normals use_single_layer",
    "ViewLayer": "layer_collection objects use",
    "Collection": "children collection",
    "Object": """add_rest_position_attribute animation_data collision constraints data delta_* dimensions
                 field hide_render location material_slots matrix_* modifiers parent* particle_systems pose
                 rigid_body* rotation_* scale show_only_shape_key soft_body track_axis up_axis
                 use_parent_final_indices use_simulation_cache vertex_groups""",
    "Lamp": "animation_data",
    "Camera": "angle angle_x angle_y animation_data",
    "Material": "animation_data",
    "World": "animation_data",
    "Mesh": """animation_data *attributes *_normals edges loop* materials polygons shape_keys skin_vertices
               uv_layers vertex_* vertices *texspace*""",
}

# The job's size, frames, denoiser, colour management and output, which the client takes from the file.
OF_THE_JOB = {
    "Scene": "display_settings view_settings",
    "Scene.render": """dither_intensity ffmpeg filepath fps* image_settings ppm_* resolution_* save_output
                       use_file_extension use_overwrite use_placeholder""",
    "Scene.cycles": "denois* use_denoising",
    "ViewLayer": "use_pass_combined",
    "ViewLayer.cycles": "use_denoising",
}

# What only shader nodes read, or what the survey examines by other means than a row.
EXAMINED = {
    "Scene": "compositing_node_group node_tree sequence_editor use_nodes",
    "Scene.render": "compositor_* motion_blur_shutter_curve use_compositing use_sequencer",
    "Scene.cycles": "dicing_* feature_set max_subdivisions offscreen_dicing_scale rolling_shutter_*",
    "ViewLayer": "use_pass_z",
    "Object": "color pass_index",
    "Object.cycles": "dicing_rate use_adaptive_subdivision shadow_terminator_*",
    "Lamp": "node_tree use_nodes",
    "Material": """diffuse_color displacement_method metallic node_tree pass_index roughness specular_*
                   use_nodes use_transparent_shadow""",
    "Material.cycles": "emission_sampling use_bump_map_correction",
    "World": "color node_tree use_nodes",
}

# What counts only along with something else that is a finding: a stamp, grease pencil, Freestyle, Fast
# GI, a custom camera, stereoscopy, a pass, or a Raycast node.
WITH_A_FINDING = {
    "Scene": "use_stamp_note",
    "Scene.render": "metadata_input stamp_* use_stamp_*",
    "ViewLayer": """freestyle_settings pass_cryptomatte_depth use_freestyle use_grease_pencil
                    use_pass_cryptomatte_accurate""",
    "ViewLayer.cycles": "denoising_pass_*",
    "Object": "lightgroup shader_effects visible_raycast",
    "Object.cycles": "ao_distance use_*_cull",
    "LampObject": "is_shadow_catcher",
    "Camera": "custom_* cycles_custom stereo",
    "World": "light_settings lightgroup mist_settings",
}

# What only changes how Cycles steps through a medium that varies, which support/volumes.py examines.
OF_VARYING_MEDIA = {
    "Scene.cycles": "volume_biased volume_max_steps volume_step_rate",
    "Material.cycles": "homogeneous_volume volume_interpolation volume_step_rate",
    "World.cycles": "homogeneous_volume volume_interpolation volume_step_size",
}

INERT = (UNSEEN, OF_VARYING_MEDIA, EFFORT, EVALUATED, OF_THE_JOB, EXAMINED, WITH_A_FINDING)
