"""Clamps that cut the light of a near emitter, against Cycles. blends/clamps.py has the cases."""

from support.cases import strays
from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of


@needs_bpy
def test_an_indirect_clamp_takes_what_it_does_in_cycles_and_a_direct_one_goes_there(sheaf, tmp_path):
    blend = make_blend(tmp_path, "clamps", blender=LATEST)
    assert_trusted(blend)
    assert strays(sheaf, blend) == {}
    assert notes_of(blend)["untrusted"] == {
        "direct": ['cycles: scene "Scene": it clamps the direct light of a mesh that emits'],
        "lamp": ['cycles: scene "Scene": it clamps the direct light of an area lamp']}
