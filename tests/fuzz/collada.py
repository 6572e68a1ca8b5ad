"""Fuzzes the Collada importer.

Each round writes a random mesh, which must come back as it was. It then changes a file that has a little of
everything, which must be read or else refused as bad input.
"""

import copy
import tempfile
import types
from pathlib import Path
from xml.etree import ElementTree

import rounds

import numpy as np
from sheaf.importers.collada import read
from support import collada as write

ODD_WORDS = "", "-1", "0", "1", "7", "4294967296", "1e38", "1e400", "nan", "-1.#IND", "#a", "é", "²"


def imported(path, text):
    """Every image is missing."""
    path.write_text(text)
    return read(types.SimpleNamespace(path=path, z_up=False, warn=lambda text: None,
                                      find_image=lambda name, user: None))


def check_round_trip(path, chance):
    """Convex faces of any size, whose positions and colours have indices of their own, in either order."""
    generator = np.random.default_rng(chance.getrandbits(32))
    counts = generator.integers(3, 7, chance.randint(1, 9))
    angles = np.concatenate([np.arange(count) * 2 * np.pi / count for count in counts])
    points = np.column_stack([np.cos(angles), np.sin(angles), np.arange(len(counts)).repeat(counts)])
    normals = generator.random((5, 3))
    order, chosen = generator.permutation(len(points)), generator.integers(0, 5, len(points))
    corners = np.column_stack([np.argsort(order), np.zeros_like(order), chosen])
    kind = chance.choice(["polylist", "polygons", "trifans"])
    runs = [corners] if kind == "polylist" else np.split(corners, np.cumsum(counts)[:-1])
    body = f"<vcount>{write.words(counts)}</vcount>" + "".join(f"<p>{write.words(run)}</p>" for run in runs)
    mesh = write.geometry("a", write.faces("a", body, kind, inputs=write.link("NORMAL", "n", 2)),
                          points[order], write.source("n", normals))
    part, = imported(path, write.document(mesh, f"<node>{write.instance('a')}</node>")).meshes[0].parts
    fans = [(start, start + n, start + n + 1) for start, count in zip(np.cumsum(counts) - counts, counts)
            for n in range(1, count - 1)]
    np.testing.assert_array_equal(part.positions[part.triangles], points[fans, :])
    np.testing.assert_array_equal(part.normals[part.triangles], normals[chosen][fans, :])


def seed_file():
    inputs = write.link("TEXCOORD", "uv") + write.link("COLOR", "a-p")
    primitives = [write.faces("a", body, kind, inputs=inputs) for kind, body in dict(
        polygons="<ph><p>0 1 2</p><h>1 2 3</h></ph>", polylist="<vcount>4</vcount><p>0 1 2 3</p>",
        triangles="<p>0 1 2 0 2 1</p>", tristrips="<p>0 1 3 2</p>").items()]
    identity = np.eye(4).ravel()
    libraries = [
        write.geometry("a", "".join(primitives), sources=write.source("uv", write.UVS)),
        write.material(
            "m",
            write.colour("diffuse", 1, 1, 1, 1) + write.colour("transparent", 1, 1, 1, 1) +
            '<emission><texture texture="i"/></emission>'
            '<shininess><float>9</float></shininess>', "blinn",
            '<image id="i"><init_from>a.png</init_from></image>'),
        write.morph("morph", "a", ["a"], [0.5]),
        write.skin("skin", "morph", ["j"], [identity], [1] * 4, [0, 0] * 4, [1]),
        write.channel("k", "j/r.ANGLE", [0, 1], [0, 90], "BEZIER", IN_TANGENT=[(0, 0)] * 2,
                      OUT_TANGENT=[(1, 1)] * 2),
        write.channel("l", "j/m", [0, 1], [identity] * 2, "STEP"),
        write.channel("w", "morph-w(0)", [0], [1]),
        '<camera id="c"><optics><technique_common><perspective><xfov>9</xfov></perspective>'
        '</technique_common></optics></camera><light id="c"><technique_common><spot>'
        "<color>1 1 1</color><linear_attenuation>1</linear_attenuation></spot></technique_common></light>"]
    nodes = (f'<node id="j"><rotate sid="r">0 0 1 0</rotate><matrix sid="m">{write.words(identity)}</matrix>'
             '<lookat>0 0 1 0 0 0 0 1 0</lookat><skew>9 0 1 0 1 0 0</skew><instance_camera url="#c"/>'
             f'<instance_light url="#c"/>{write.instance("a")}</node><node><instance_node url="#j"/>'
             f'{write.instance("skin", "controller", "<skeleton>#j</skeleton>", m="m")}</node>')
    return write.document("".join(libraries), nodes, "SketchUp 8", '<unit meter="1"/>')


def mutate(root, chance):
    elements = list(root.iter())
    element, other = chance.choices(elements, k=2)
    action = chance.randrange(5)
    if action == 0 and len(element):
        element.remove(chance.choice(list(element)))
    elif action == 1:
        element.append(copy.deepcopy(other))
    elif action == 2 and element.attrib:
        element.set(chance.choice(list(element.attrib)), chance.choice([*ODD_WORDS, *other.attrib.values()]))
    else:
        element = chance.choice([each for each in elements if (each.text or "").strip()] or elements)
        words = (element.text or "").split()
        first = chance.randint(0, len(words))
        words[first:first + chance.choice([0, 1, 1, 1, 99])] = [chance.choice(ODD_WORDS)]
        element.text = " ".join(words)


def read_changed(path, seed, chance):
    root = ElementTree.fromstring(seed)
    for _ in range(chance.randint(1, 3)):
        mutate(root, chance)
    imported(path, ElementTree.tostring(root, encoding="unicode"))


def main():
    with tempfile.TemporaryDirectory() as folder:
        path, seed = Path(folder, "model.dae"), seed_file()
        rounds.run(__doc__, lambda chance: check_round_trip(path, chance),
                   lambda chance: read_changed(path, seed, chance))


if __name__ == "__main__":
    main()
