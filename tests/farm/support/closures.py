"""Puts the same questions to Sheaf's closures, on the host, and to Cycles'.

A shader is a sum of BSDF nodes, whose options and inputs have Blender's names. A normal given as "bent" is
the patch's own bent normal."""

import json
import subprocess
from pathlib import Path

import numpy as np

from support.farm import BUILD, PATIENCE

# As in tests/kernels/closure_questions.{h,cpp} and kernels/closure/.
KINDS = ["Diffuse", "Translucent", "Transparent", "Anisotropic", "MetallicF82", "MetallicPHYSICAL_CONDUCTOR",
         "Glass", "Refraction", "SheenMICROFIBER", "SheenASHIKHMIN", "ToonDIFFUSE", "ToonGLOSSY",
         "Principled"]
DISTRIBUTIONS = ["GGX", "MULTI_GGX", "BECKMANN", "ASHIKHMIN_SHIRLEY"]
NO_REFLECTION, NO_REFRACTION, BUMP_CORRECTION = 2, 4, 8
DIFFUSE, GLOSSY, SINGULAR, TRANSMIT, TRANSPARENT = 1, 2, 4, 8, 16
ANSWER = np.dtype([("value", "f4", 3), ("pdf", "f4"), ("direction", "f4", 3), ("sample_pdf", "f4"),
                   ("weight", "f4", 3), ("bounce", "f4"), ("emission", "f4", 3)])

# The members of AskedNode from `colour` on: the inputs that fill each, and Blender's default.
WHITE, UNLINKED = (1, 1, 1), (0, 0, 0)
MEMBERS = [
    ("Color/Base Color", WHITE), ("Normal", UNLINKED), ("Tangent", UNLINKED),
    ("Specular Tint/Edge Tint", WHITE), ("Extinction", WHITE), ("Roughness", 0.5), ("IOR", 1.5),
    ("Anisotropy/Anisotropic", 0), ("Rotation/Anisotropic Rotation", 0),
    ("Thin Film Thickness", 0), ("Thin Film IOR", 1.33), ("Size", 0.5),
    ("Smooth", 0), ("Metallic", 0), ("Alpha", 1), ("Diffuse Roughness", 0), ("Transmission Weight", 0),
    ("Thin Wall", 0), ("Specular IOR Level", 0.5),
    ("Coat Weight", 0), ("Coat Roughness", 0.03), ("Coat IOR", 1.5),
    ("Coat Tint", WHITE), ("Coat Normal", UNLINKED), ("Sheen Weight", 0), ("Sheen Roughness", 0.5),
    ("Sheen Tint", WHITE), ("Emission Color", UNLINKED),
]


def node(kind, **values):
    """An input's name has underscores for its spaces."""
    return kind, {name if name.islower() else name.replace("_", " "): value for name, value in values.items()}


def shader(*nodes, bump_correction=True):
    return {"nodes": nodes, "bump_correction": bump_correction}


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector, axis=-1, keepdims=True))


def patch(normal, front=True, bent=UNLINKED):
    return {"normal": unit(normal).tolist(), "front": bool(front), "bent": list(map(float, bent))}


def node_record(kind, values, bent):
    values = {name: bent if value == "bent" else value for name, value in values.items()}
    if values.get("fresnel_type") == "PHYSICAL_CONDUCTOR":
        values["Color"] = values.pop("IOR")
    distribution = values.get("distribution", "MULTI_GGX")
    variant = distribution if kind == "Sheen" else values.get("fresnel_type", values.get("component", ""))
    members = [next((values[name] for name in names.split("/") if name in values), default)
               for names, default in MEMBERS]
    facets = 0 if kind == "Sheen" else DISTRIBUTIONS.index(distribution)
    return np.hstack([KINDS.index(kind + variant), 1, facets, *members])


def ask_sheaf(cases, directions=(0, 0, 1), randoms=(0, 0, 0), options=0, min_alpha=0):
    """For each pair of a shader and a patch, seen from +Z: an ANSWER for each direction and random triple."""
    queries = np.hstack(np.broadcast_arrays(np.atleast_2d(directions), np.atleast_2d(randoms))).ravel()
    records = []
    for asked, at in cases:
        flags = options | BUMP_CORRECTION * asked["bump_correction"]
        records += [(0, 0, 1), at["normal"], at["front"], flags, min_alpha, len(asked["nodes"]),
                    len(queries) // 6]
        records += [*(node_record(*each, at["bent"]) for each in asked["nodes"]), queries]
    told = subprocess.run([BUILD / "tests/kernels/ask_closures"], stdout=subprocess.PIPE, check=True,
                          input=np.hstack(records).astype("f4").tobytes(), timeout=PATIENCE).stdout
    return np.frombuffer(told, ANSWER).reshape(len(cases), -1)


def ask_cycles(python, folder, charts):
    """Blender's version, and the measurements that cycles_patches.py describes."""
    (folder / "charts.json").write_text(json.dumps(charts))
    # -P keeps this folder off the path, where its cycles.py would hide Blender's add-on.
    script = Path(__file__).with_name("cycles_patches.py")
    result = subprocess.run([python, "-P", script, folder / "charts.json", folder / "charts.npz"],
                            capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stderr
    answer = np.load(folder / "charts.npz")
    return tuple(answer["version"]), [answer[f"arr_{index}"] for index in range(len(charts))]


def even_randoms(count):
    """Triples that fill the unit cube evenly: a Kronecker sequence, whose first axis is stratified."""
    index = np.arange(count)[:, None] + 0.5
    return index * (1 / count, (5 ** 0.5 - 1) / 2, 2 ** 0.5 - 1) % 1


def sheaf_chart(chart):
    """What Cycles should measure of a chart whose lights are all suns, or one sky."""
    cases = [(asked, at) for asked in chart["shaders"] for at in chart["patches"]]
    if chart["lights"] == [None]:
        told = ask_sheaf(cases, randoms=even_randoms(chart["samples"]))
        light = (told["weight"] * (1 + told["direction"]) / 2 + told["emission"]).mean(axis=1, keepdims=True)
    else:
        told = ask_sheaf(cases, chart["lights"])
        light = told["value"] + told["emission"]
    return light.swapaxes(0, 1).reshape(len(chart["lights"]), len(chart["shaders"]), -1, 3)
