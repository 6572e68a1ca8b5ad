"""What sends a .blend to Blender under `--engine auto`, and what does not."""

import re
from pathlib import Path

import pytest

from support.cycles import PYTHONS, ROWS, make_blend, notes_of, version_id
from support.farm import needs_tools

from sheaf.shader_nodes import NODES

TOON = 'material "Oak": Sheaf lacks its Shader to RGB node'
OVERLAP = "faces coincide, and rounding decides how dark that is"
ALPHA = 'cycles: material "Oak": its image "decal.png" has an alpha, which Cycles reads in another way from'
EXPECTED = {
    "plain": [],
    "set_to_eevee": [],
    "only_eevee_draws_it": ['eevee: material "Oak": only EEVEE draws its Shader to RGB node',
                            f"cycles: {TOON}"],
    "eevee_node_under_cycles": [f"cycles: {TOON}"],
    "freestyle": ['cycles: scene "Scene": Use Freestyle is on'],
    "second_view_layer": ['cycles: scene "Scene": it renders 2 view layers'],
    "further_pass": ['cycles: view layer "ViewLayer": UV is on'],
    "volumes_off_in_one_frame": ['cycles: view layer "ViewLayer": Volumes is off'],
    "strip": ['cycles: scene "Scene": the sequencer has strips'],
    "compositor": [],
    "muted_compositor": [],
    "file_output": [],
    "setting_of_a_later_blender": ['cycles: scene "Scene": Spectral Rendering is on'],
    "that_setting_at_its_default": [],
    "setting_of_a_node_in_a_later_blender": [
        'cycles: material "Oak": Sheaf lacks the Depth setting of its Translucent BSDF node'],
    "unknown_node": ['cycles: material "Oak": Sheaf lacks its Ray Portal BSDF node'],
    "unknown_node_that_reaches_no_output": [],
    "unknown_node_on_hidden_objects": [],
    "unknown_node_in_one_frame": ['cycles: material "Portal": Sheaf lacks its Ray Portal BSDF node'],
    "untrusted_input_in_one_frame": [
        'cycles: material "Oak": it has a Wave Texture whose Detail is not from 0 to 15'],
    "setting_in_one_frame": ['cycles: object "Chest": Cast Shadow Caustics is on'],
    "animated_bounces": ['cycles: scene "Scene": its render settings are animated'],
    "sheared_camera": ['cycles: camera "view": its parent\'s scale shears it'],
    "backward_panorama": ['cycles: camera "view": Sheaf lacks its kind or range of panorama'],
    "catcher_on_an_opaque_film": [
        'cycles: scene "Scene": it has a shadow catcher, on a film that is not transparent'],
    "catcher_beside_an_emitter": [
        'cycles: scene "Scene": it has a shadow catcher, and light from something that is none'],
    "blur_by_rows_of_what_stands_still": [],
    "blur_by_rows_of_a_zoom": ['cycles: scene "Scene": Sheaf lacks a rolling shutter'],
    "blur_off_centre_of_a_material": ['cycles: scene "Scene": its shutter is not centred on the frame, and a '
                                      'material, the world or a lens is animated'],
    "blur_of_strands_that_flow": [
        'cycles: object "Tuft": Sheaf does not blur curves or points that change their shape'],
    "blur_by_velocity_on_faces": [
        'cycles: object "Chest": its velocity attribute is not a vector on each point'],
    "second_cause_in_a_later_frame": ['cycles: scene "Scene": Use Freestyle is on'],
    "duplicate_in_place": [f'cycles: objects "Chest", "Cube.001": {OVERLAP}'],
    "mirrored_onto_itself": [],
    "flush_with_a_wall": [],
    "flush_where_unseen": [],
    "just_proud_of_a_wall": [],
    "faces_that_fill_the_picture": [],
    "solids_that_touch": [],
    "output_in_a_group": ['cycles: material "Oak": it has an output node inside a group'],
    "one_side_sampled": ['cycles: material "Oak": only one of its sides is sampled as a light'],
    "wave_without_octaves": [
        'cycles: material "Oak": it has a Wave Texture whose Detail is not from 0 to 15'],
    "many_objects": [
        'cycles: objects "Glass 0", "Glass 1", "Glass 2", "Glass 3" and 2 more: Cast Shadow Caustics is on'],
    "made_by_a_modifier": [],
    "modifier_for_the_viewport": [],
    "hair": ['cycles: object "Chest": its curves or points wear a Wireframe node'],
    "vertex_group": ['cycles: object "Chest": Sheaf cannot read its attribute "wear"'],
    "normal_map_without_uv_map": [
        'cycles: object "Chest": it has no UV map, and its material needs tangents'],
    "grey_with_alpha": [f"{ALPHA} a grey image"],
    "deep_alpha": [],
    "packed_deep_alpha": [f"{ALPHA} a packed image of more than 8 bits"],
    "packed_deep_alpha_that_is_opaque": [],
    "packed_premultiplied_alpha": [f"{ALPHA} a packed, premultiplied image"],
    "too_many_attributes": ['cycles: material "Oak": it has 65 attributes, and the limit is 64'],
    "groups_that_multiply": ['cycles: material "Oak": its graph has more than 4096 nodes'],
}


@pytest.mark.parametrize("blender", PYTHONS, ids=version_id)
def test_findings(blender, tmp_path):
    found = notes_of(make_blend(tmp_path, "findings", blender=blender))
    assert found == {**EXPECTED, "version": found["version"]}


def test_every_row_stands_under_a_scene_that_is_held_against_cycles():
    tests = [test for module in Path(__file__).parent.glob("test_*.py")
             for test in module.read_text().split("\ndef ")]
    held = {script for test in tests if "assert_trusted(" in test
            for script in re.findall(r'make_blend\([^,]*, "(\w+)"', test)}
    assert ROWS.keys() <= held


def test_every_node_and_choice_is_named_where_cycles_is_the_oracle():
    """Some tests take a kind's choices from the table. Those that build scenes spell them as Blender does."""
    def texts_in(*patterns):
        return {text.lower() for pattern in patterns for path in Path(__file__).parent.glob(pattern)
                for text in re.findall(r'"(\w+)"', path.read_text())}

    by_table = texts_in("test_shader_converters.py", "test_shader_textures.py", "test_blend_export.py")
    spelled = texts_in("blends/*.py", "support/closure_cases.py", "test_shader_textures.py")
    spelled |= {f"bsdf{name}" for name in texts_in("support/closure_cases.py")}
    untested = []
    for kind, row in NODES.items():
        if row.blender_type and row.outputs and kind not in by_table:
            words = [row.blender_type.removeprefix("ShaderNode").lower(),
                     *(word for option in row.options.values() for word in option.choices[1:])]
            untested += [(kind, word) for word in words if word not in spelled]
    assert untested == []


@needs_tools("blender")
def test_an_old_blender_renders_its_files_itself(tmp_path):
    found = notes_of(make_blend(tmp_path, "findings", "set_to_eevee", "only_eevee_draws_it"))
    is_old = "Sheaf's engine needs Blender 4.2 or later" in "".join(found["set_to_eevee"])
    assert is_old == (found["version"] < [4, 2]) == bool(found["set_to_eevee"])
    assert found["only_eevee_draws_it"][0] == EXPECTED["only_eevee_draws_it"][0]
