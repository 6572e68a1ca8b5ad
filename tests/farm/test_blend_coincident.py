"""Surfaces in the very same place, against Cycles. blends/coincident.py has the cases."""

import pytest

from support.cases import strays
from support.cycles import LATEST, assert_trusted, make_blend, needs_bpy, notes_of

pytestmark = needs_bpy


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_blend(tmp_path_factory.mktemp("coincident"), "coincident", blender=LATEST)


def test_they_shadow_each_other_as_in_cycles(sheaf, cases):
    assert_trusted(cases)
    assert strays(sheaf, cases, grid=(2, 2)) == {}


def test_auto_leaves_to_cycles_those_that_rounding_decides(cases):
    finding = 'cycles: objects "first", "second": {}, and rounding decides how dark that is'
    assert notes_of(cases)["untrusted"] == {
        "tilted": [finding.format("faces coincide")],
        "linked": [finding.format("a linked copy is in its place")],
        "fog": ['cycles: objects "first", "second": a volume\'s boundary lies in another face, '
                'and chance decides which of them a ray meets']}
