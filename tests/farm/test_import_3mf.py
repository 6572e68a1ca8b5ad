"""3MF: its core, materials and production extension, and the projects of slicers."""

import json
import subprocess
import sys

import numpy as np
import pytest

from support.chart import BLUE, GREEN, RED, WHITE, linear, means
from support.farm import ROOT
from support.gltf import png
from test_import_zip import with_stated_size, zipped
from test_scene_errors import assert_refused

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]


def relationships(*targets, kind="3dmodel"):
    return f'<Relationships xmlns="{PACKAGE}/relationships">' + "".join(
        f'<Relationship Target="{target}" Id="rel-{number}" Type="{SCHEMAS}/2013/01/{kind}"/>'
        for number, target in enumerate(targets)) + "</Relationships>"


def model(resources, items="", unit="meter", more="", metadata=""):
    return (f'<?xml version="1.0" encoding="UTF-8"?>\n<model unit="{unit}" xmlns="{SCHEMAS}/core/2015/02" '
            f'xmlns:m="{SCHEMAS}/material/2015/02" xmlns:p="{SCHEMAS}/production/2015/06" {more}>{metadata}\n'
            f"<resources>{resources}</resources>\n<build>{items}</build></model>")


def squares(number, *faces, attributes="", metadata=""):
    """Upright squares, each a little before the last. A face has the attributes of its two triangles."""
    points = "".join(f'<vertex x="{x}" y="{-depth / 100}" z="{z}"/>' for depth in range(len(faces))
                     for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    triangles = "".join(f'<triangle v1="{4 * n}" v2="{4 * n + 1 + half}" v3="{4 * n + 2 + half}" '
                        f"{face[half]}/>"
                        for n, face in enumerate(faces) for half in (0, 1))
    return (f'<object id="{number}" type="model" {attributes}>{metadata}<mesh><vertices>{points}</vertices>'
            f"<triangles>{triangles}</triangles></mesh></object>")


BARE = "", ""


def moved(x=0, y=0, z=0, scale=1):
    return f'transform="{scale} 0 0 0 {scale} 0 0 0 {scale} {x} {y} {z}"'


def in_a_row(*numbers):
    return "".join(f'<item objectid="{number}" {moved(4 * place)} printable="1"/>'
                   for place, number in enumerate(numbers))


def save(folder, text, **members):
    types = "".join(f'<Default Extension="{extension}" ContentType="{kind}"/>' for extension, kind in dict(
        rels="application/vnd.openxmlformats-package.relationships+xml", png="image/png",
        model="application/vnd.ms-package.3dmanufacturing-3dmodel+xml").items())
    (folder / "model.3mf").write_bytes(zipped({
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{types}</Types>',
        "_rels/.rels": relationships("/3D/3dmodel.model"), "3D/3dmodel.model": text, **members}))
    return folder / "model.3mf"


def assert_row_shows(sheaf, path, *cells):
    """Under an even white sky, a surface shows its colour and a faint gloss."""
    middle = 2 * len(cells) - 1
    pixels = sheaf.render(path, "--eye", f"{middle},0,1000", "--target", f"{middle},0,0", "--fov",
                          2 * np.degrees(1e-3), "--size", f"{16 * len(cells)}x8", "--filter", "box",
                          "--samples", 64, "--env", "1,1,1")
    for number, cell in enumerate(cells):
        expected = np.array(cell if isinstance(cell, list) else [[cell]], float)
        shown = means(pixels[:, 16 * number:16 * number + 8], *expected.shape[:2])
        np.testing.assert_allclose(shown, expected, atol=0.06, err_msg=f"cell {number}")


def corners(group, *indices):
    return f'pid="{group}" ' + " ".join(f'p{corner}="{index}"' for corner, index in enumerate(indices, 1))


def test_materials_colours_textures_and_components(sheaf, tmp_path):
    uvs = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)))
    bases = "".join(f'<base name="a" displaycolor="#{code}"/>' for code in ("FF8000", "0000FF", "00000080"))
    groups = (f'<basematerials id="1">{bases}</basematerials><m:colorgroup id="2"><m:color color="#00FF00"/>'
              '<m:color color="#00FF0080"/></m:colorgroup>'
              '<m:texture2d id="3" path="/3D/Textures/a.png" contenttype="image/png" filter="nearest"/>'
              f'<m:texture2dgroup id="4" texid="3">{uvs}</m:texture2dgroup>'
              '<m:compositematerials id="5" matid="1" matindices="0 1"><m:composite values="0.5 0.5"/>'
              '</m:compositematerials><m:multiproperties id="6" pids="1 2">'
              '<m:multi pindices="1 1"/></m:multiproperties>')
    objects = "".join([
        squares(10, BARE, attributes='pid="1" pindex="0"'),
        squares(11, (corners(2, 1), ""), attributes='pid="1" pindex="1"'),
        squares(12, (corners(4, 0, 1, 2), corners(4, 0, 2, 3)), attributes='pid="4" pindex="0"'),
        squares(13, BARE, attributes='pid="5" pindex="0"'),
        squares(14, BARE, attributes='pid="6" pindex="0"'),
        squares(15, BARE, attributes='pid="1" pindex="2"'),
        f'<object id="16"><components><component objectid="10" {moved(0.5, 0, 0.5, 0.5)}/></components>'
        "</object>"])
    path = save(tmp_path, model(groups + objects, in_a_row(*range(10, 17))), **{
        "3D/Textures/a.png": png(np.multiply(QUARTERS, 255)),
        "3D/_rels/3dmodel.model.rels": relationships("/3D/Textures/a.png", kind="3dtexture")})
    orange, both = (1, linear(128), 0), (0, 0.5, 0.5)
    assert_row_shows(sheaf, path, orange, [[BLUE, both], [both, GREEN]], QUARTERS,
                     (0.5, linear(128) / 2, 0.5), both, (0.5, 0.5, 0.5), [[WHITE, orange], [WHITE, WHITE]])


def test_a_texture_lies_over_the_colour_below_it(sheaf, tmp_path):
    groups = ('<basematerials id="1"><base name="a" displaycolor="#FF8000"/></basematerials>'
              '<m:texture2d id="2" path="/3D/Textures/a.png" contenttype="image/png" filter="nearest"/>'
              '<m:texture2dgroup id="3" texid="2"><m:tex2coord u="0.25" v="0"/><m:tex2coord u="0.75" v="0"/>'
              '</m:texture2dgroup><m:multiproperties id="4" pids="1 3"><m:multi pindices="0 0"/>'
              '<m:multi pindices="0 1"/></m:multiproperties>')
    objects = "".join(squares(5 + index, BARE, attributes=f'pid="4" pindex="{index}"') for index in (0, 1))
    path = save(tmp_path, model(groups + objects, in_a_row(5, 6)), **{
        "3D/Textures/a.png": png([[(0, 0, 255, 255), (0, 0, 255, 0)]]),
        "3D/_rels/3dmodel.model.rels": relationships("/3D/Textures/a.png", kind="3dtexture")})
    assert_row_shows(sheaf, path, BLUE, (1, linear(128), 0))


def textured(folder, name, **members):
    """`name` is the texture's, as the XML has it."""
    group = (f'<m:texture2d id="1" path="{name}" contenttype="image/png"/>'
             '<m:texture2dgroup id="2" texid="1"><m:tex2coord u="0" v="0"/></m:texture2dgroup>')
    members["3D/_rels/3dmodel.model.rels"] = relationships(name, kind="3dtexture")
    return save(folder, model(group + squares(3, BARE, attributes='pid="2" pindex="0"'), in_a_row(3)),
                **members)


@pytest.mark.parametrize("name, member", [("/a &amp; b.png", "a & b.png"), ("/a%20b.png", "a%20b.png")])
def test_escaped_names(sheaf, tmp_path, name, member):
    assert_row_shows(sheaf, textured(tmp_path, name, **{member: png([[(0, 0, 255)]])}), BLUE)


def test_a_missing_texture_is_named(sheaf, tmp_path):
    path = textured(tmp_path, "/3D/gone.png")
    assert "/3D/gone.png" in sheaf.run("info", path, status=2).stderr
    found = sheaf.json("info", path, "--allow-missing")
    assert found["triangles"] == 2 and "/3D/gone.png is missing" in found["warnings"][0]


def test_a_lost_beam_lattice_is_told(sheaf, tmp_path):
    beams = ('<b:beamlattice radius="1" minlength="0.1"><b:beams><b:beam v1="0" v2="2"/></b:beams>'
             "</b:beamlattice></mesh>")
    text = model(squares(1, BARE).replace("</mesh>", beams), in_a_row(1),
                 more=f'xmlns:b="{SCHEMAS}/beamlattice/2017/02"')
    assert sheaf.json("info", save(tmp_path, text))["warnings"] == ["object 1: its beam lattice is left out"]


def settings(tag, attributes="", within="", **values):
    return (f"<{tag} {attributes}>" + "".join(f'<metadata key="{key}" value="{value}"/>'
                                              for key, value in values.items()) + f"{within}</{tag}>")


def test_a_project_of_bambu_studio(sheaf, tmp_path):
    """Its meshes are in files of their own. The lower triangle is halved, and painted red to the bottom."""
    def assembly(number, name, *parts):
        components = "".join(f'<component p:path="/3D/Objects/{name}.model" objectid="{part}" '
                             f"{moved(y=-part / 10)}/>"
                             for part in parts)
        return f'<object id="{number}" type="model"><components>{components}</components></object>'

    objects = (settings(
        "object", 'id="3"',
        settings("part", 'id="1" subtype="normal_part"') +
        settings("part", 'id="2" subtype="modifier_part"', extruder=3), extruder=2) + settings(
            "object", 'id="5"', settings("part", 'id="4" subtype="normal_part"', extruder=2), extruder=1))
    text = model(assembly(3, "a", 1, 2) + assembly(5, "b", 4), in_a_row(3, 5),
                 more='requiredextensions="p" xmlns:BambuStudio="http://schemas.bambulab.com/package/2021"',
                 metadata='<metadata name="BambuStudio:3mfVersion">1</metadata><metadata name="Origin"/>')
    path = save(
        tmp_path, text, **{
            "3D/_rels/3dmodel.model.rels": relationships("/3D/Objects/a.model", "/3D/Objects/b.model"),
            "3D/Objects/a.model": model(squares(1, BARE) + squares(2, BARE)),
            "3D/Objects/b.model": model(squares(4, ('paint_color="405"', 'paint_color="0C"'))),
            "Metadata/model_settings.config": f"<config>{objects}</config>",
            "Metadata/project_settings.config": json.dumps({
                "filament_colour": ["#FF0000", "#00FF00FF", "#0000FF"]})})
    assert_row_shows(sheaf, path, GREEN, [[BLUE, (0.5, 0, 0.5)], [(0, 0.5, 0.5), (0.5, 0.5, 0)]])


def test_a_project_of_prusaslicer(sheaf, tmp_path):
    volumes = (settings("volume", 'firstid="0" lastid="1"', volume_type="ModelPart", extruder=2) +
               settings("volume", 'firstid="2" lastid="3"', volume_type="SupportBlocker"))
    thumbnail = f'<Relationship Target="/a.png" Id="r" Type="{PACKAGE}/relationships/metadata/thumbnail"/>'
    text = model(squares(1, BARE, BARE) + squares(2, ['slic3rpe:mmu_segmentation="8"', ""]), in_a_row(1, 2),
                 more='xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06"',
                 metadata='<metadata name="slic3rpe:Version3mf">1</metadata>')
    path = save(tmp_path, text, **{
        "_rels/.rels": relationships("/3D/3dmodel.model").replace("</", thumbnail + "</"),
        "Metadata/Slic3r_PE_model.config": "<config>" + settings("object", 'id="1"', volumes) + "</config>",
        "Metadata/Slic3r_PE.config": '; extruder_colour = "";"#00FF00"\n'
                                     "; filament_colour = #FF0000;#0000FF\n"})
    assert_row_shows(sheaf, path, GREEN, [[RED, (0.5, 0.5, 0)], [(0.5, 0.5, 0), GREEN]])


def test_a_project_of_cura_in_millimetres(sheaf, tmp_path):
    blocker = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>'
    text = model(squares(1, BARE) + squares(2, BARE, metadata=blocker), in_a_row(1, 2), "millimeter",
                 'xmlns:cura="http://software.ultimaker.com/xml/cura/3mf/2015/10"')
    found = sheaf.json("info", save(tmp_path, text))
    assert found["triangles"] == 2 and found["bounds"]["upper"] == pytest.approx([0.001, 0.001, 0])


def test_faults_that_slicers_overlook(sheaf, tmp_path):
    same = 'p:UUID="00000001-61cb-4c03-9d28-80fed5dfa1dc" thumbnail="/gone.png"'
    slivers = '<triangles><triangle v1="0" v2="0" v3="1"/><triangle v1="0" v2="1" v3="1"/>'
    objects = (squares(1, BARE, attributes=same) +
               squares(2, BARE, attributes=same)).replace("<triangles>", slivers)
    assert sheaf.json("info", save(tmp_path, model(objects, in_a_row(1, 2))))["triangles"] == 4


@pytest.mark.parametrize("text, cause", [
    (model(squares(1, BARE), in_a_row(1))[:-12], "3D/3dmodel.model: line 4: not valid XML"),
    (model(squares(1, BARE), in_a_row(2)), "3D/3dmodel.model: "),
    (model(""), "holds no triangles"),
], ids=range(3))
def test_a_bad_file_is_refused(sheaf, tmp_path, text, cause):
    assert_refused(sheaf, save(tmp_path, text), cause)


def test_a_bomb_is_refused_by_its_stated_size(sheaf, tmp_path):
    (tmp_path / "model.3mf").write_bytes(with_stated_size(1 << 30))
    assert_refused(sheaf, tmp_path / "model.3mf", "past the limit")


def test_seeded_paint_and_settings_come_back_and_changed_ones_are_read_or_refused():
    subprocess.run([sys.executable, ROOT / "tests/fuzz/slicers.py", "--rounds", "100"], check=True)
