"""Writes small Collada files, from pieces of XML."""

import numpy as np

SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]


def words(values):
    return " ".join(map(str, np.ravel(values)))


def source(name, rows, kind="float"):
    stride = np.size(rows[0])
    return (f'<source id="{name}"><{kind}_array id="{name}-array">{words(rows)}</{kind}_array>\n'
            f'<technique_common><accessor source="#{name}-array" count="{len(rows)}" stride="{stride}"/>'
            "</technique_common></source>")


def link(semantic, name, offset=0, number=0):
    return f'<input semantic="{semantic}" source="#{name}" offset="{offset}" set="{number}"/>'


def faces(name, body="<p>0 1 2 3</p>", kind="polygons", material="m", inputs=""):
    return f'<{kind} material="{material}">{link("VERTEX", f"{name}-v")}{inputs}\n{body}</{kind}>'


def geometry(name, primitives=None, points=SQUARE, sources=""):
    return (f'<library_geometries><geometry id="{name}"><mesh>{source(f"{name}-p", points)}{sources}'
            f'<vertices id="{name}-v">{link("POSITION", f"{name}-p")}</vertices>{primitives or faces(name)}'
            "</mesh></geometry></library_geometries>\n")


def material(name, body, shading="constant", parameters=""):
    return (
        f'<library_materials><material id="{name}"><instance_effect url="#{name}-fx"/></material>'
        f'</library_materials><library_effects><effect id="{name}-fx"><profile_COMMON>{parameters}'
        f"<technique><{shading}>{body}</{shading}></technique></profile_COMMON></effect></library_effects>\n")


def colour(name, *rgb):
    return f"<{name}><color>{words(rgb)}</color></{name}>"


def instance(name, kind="geometry", within="", binds="", **materials):
    bound = "".join(f'<instance_material symbol="{symbol}" target="#{target}">{binds}</instance_material>'
                    for symbol, target in materials.items())
    return (f'<instance_{kind} url="#{name}">{within}<bind_material><technique_common>{bound}'
            f"</technique_common></bind_material></instance_{kind}>")


def channel(name, target, times, values, interpolation="LINEAR", **tangents):
    arrays = dict(INPUT=times, OUTPUT=values, INTERPOLATION=[interpolation] * len(times), **tangents)
    sources = "".join(source(f"{name}-{key}", rows, "Name" if key == "INTERPOLATION" else "float")
                      for key, rows in arrays.items())
    links = "".join(link(key, f"{name}-{key}") for key in arrays)
    return (f'<library_animations><animation>{sources}<sampler id="{name}">{links}</sampler>'
            f'<channel source="#{name}" target="{target}"/></animation></library_animations>\n')


def skin(name, shape, joints, binds, counts, pairs, weights):
    return (f'<library_controllers><controller id="{name}"><skin source="#{shape}">'
            f'{source(f"{name}-j", joints, "Name")}{source(f"{name}-b", binds)}{source(f"{name}-w", weights)}'
            f'<joints>{link("JOINT", f"{name}-j")}{link("INV_BIND_MATRIX", f"{name}-b")}</joints>'
            "<vertex_weights>"
            f'{link("JOINT", f"{name}-j")}{link("WEIGHT", f"{name}-w", 1)}<vcount>{words(counts)}</vcount>'
            f"<v>{words(pairs)}</v></vertex_weights></skin></controller></library_controllers>\n")


def morph(name, shape, targets, weights):
    return (f'<library_controllers><controller id="{name}"><morph source="#{shape}">'
            f'{source(f"{name}-t", targets, "IDREF")}{source(f"{name}-w", weights)}<targets>'
            f'{link("MORPH_TARGET", f"{name}-t")}{link("MORPH_WEIGHT", f"{name}-w")}</targets></morph>'
            "</controller></library_controllers>\n")


def document(libraries, nodes, tool="", asset=""):
    return ('<?xml version="1.0" encoding="utf-8"?>\n'
            '<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">\n'
            f"<asset><contributor><authoring_tool>{tool}</authoring_tool></contributor>{asset}</asset>\n"
            f'{libraries}<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene>'
            '</library_visual_scenes>\n<scene><instance_visual_scene url="#scene"/></scene></COLLADA>\n')
