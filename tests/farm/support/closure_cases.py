"""Shaders that between them use every BSDF node, option and input."""

from support.closures import node, shader

CLAY, GOLD, MINT, WHITE = (0.8, 0.4, 0.2), (1, 0.75, 0.3), (0.5, 0.9, 0.7), (1, 1, 1)
TANGENT = (0.6, 0.7, 0.2)


def principled(**values):
    return node("Principled", **{"Base_Color": CLAY, **values})


def glossy(distribution, roughness, **values):
    return node("Anisotropic", distribution=distribution, Roughness=roughness, **{"Color": GOLD, **values})


def metal(distribution, roughness, **values):
    return node("Metallic", distribution=distribution, Roughness=roughness,
                **{"fresnel_type": "F82", "Base_Color": GOLD, "Edge_Tint": MINT, **values})


def conductor(distribution, roughness, **values):
    return node("Metallic", distribution=distribution, Roughness=roughness, fresnel_type="PHYSICAL_CONDUCTOR",
                **{"IOR": (0.2, 0.9, 1.4), "Extinction": (3.6, 2.4, 1.8), **values})


def glass(distribution, roughness, ior=1.5, kind="Glass", **values):
    return node(kind, distribution=distribution, Roughness=roughness, IOR=ior, **{"Color": MINT, **values})


def sheen(distribution, roughness, **values):
    return node("Sheen", distribution=distribution, Roughness=roughness, **{"Color": MINT, **values})


FILM = {"Thin_Film_Thickness": 420, "Thin_Film_IOR": 1.8}
NODES = {
    "diffuse": node("Diffuse", Color=CLAY, Roughness=0),
    "rough diffuse": node("Diffuse", Color=CLAY, Roughness=0.8),
    "translucent": node("Translucent", Color=MINT),
    "transparent": node("Transparent", Color=MINT),
    "mirror": glossy("GGX", 0),
    **{f"glossy {name} {roughness}": glossy(name, roughness)
       for name in ("GGX", "MULTI_GGX", "BECKMANN", "ASHIKHMIN_SHIRLEY") for roughness in (0.35, 0.9)},
    **{f"glossy {name} stretched by {by}": glossy(name, 0.5, Anisotropy=by, Rotation=0.1, Tangent=TANGENT)
       for name, by in (("MULTI_GGX", 0.6), ("GGX", -0.8), ("BECKMANN", 0.5), ("ASHIKHMIN_SHIRLEY", -0.5))},
    "smooth metal": metal("GGX", 0),
    "metal": metal("MULTI_GGX", 0.7),
    "brushed metal": metal("BECKMANN", 0.5, Anisotropy=0.7, Rotation=0.3, Tangent=TANGENT),
    "conductor": conductor("GGX", 0.4),
    "rough conductor": conductor("MULTI_GGX", 0.9),
    "clear glass": glass("MULTI_GGX", 0),
    "glass of index 1": glass("GGX", 0.5, 1),
    **{f"glass {name} {roughness} {ior}": glass(name, roughness, ior) for name, roughness, ior in (
        ("GGX", 0.4, 1.5), ("MULTI_GGX", 0.5, 1.33), ("MULTI_GGX", 0.9, 2.4), ("MULTI_GGX", 0.6, 0.7),
        ("BECKMANN", 0.5, 1.45))},
    **{f"refraction {name} {roughness}": glass(name, roughness, kind="Refraction")
       for name, roughness in (("GGX", 0), ("GGX", 0.5), ("BECKMANN", 0.5))},
    **{f"sheen {name} {roughness}": sheen(name, roughness)
       for name in ("MICROFIBER", "ASHIKHMIN") for roughness in (0.3, 0.8)},
    **{f"toon {name}": node("Toon", component=name, Color=CLAY, Size=0.4, Smooth=0.3)
       for name in ("DIFFUSE", "GLOSSY")},
    "principled": principled(),
    "principled smooth": principled(Roughness=0),
    "principled black": principled(Base_Color=(0, 0, 0), Roughness=0.9),
    "principled GGX": principled(distribution="GGX", Roughness=0.8, IOR=2),
    "principled index below 1": principled(IOR=0.7, Specular_IOR_Level=0.3),
    "principled no specular": principled(Specular_IOR_Level=0),
    "principled tinted specular": principled(Specular_IOR_Level=1, Specular_Tint=MINT, Roughness=0.3),
    "principled rough diffuse": principled(Diffuse_Roughness=1),
    "principled metal": principled(Metallic=1, Specular_Tint=MINT, Roughness=0.7),
    "principled brushed": principled(Metallic=0.5, Anisotropic=0.8, Anisotropic_Rotation=0.2,
                                     Tangent=TANGENT),
    "principled glass": principled(Transmission_Weight=1, Roughness=0),
    "principled frosted": principled(Transmission_Weight=0.7, Roughness=0.6, Specular_Tint=MINT),
    "thin wall": principled(Transmission_Weight=1, Thin_Wall=True, Roughness=0),
    "thin wall, frosted": principled(Transmission_Weight=0.8, Thin_Wall=True, IOR=1.8, Specular_Tint=MINT),
    "thin wall, index below 1": principled(Transmission_Weight=1, Thin_Wall=True, IOR=0.8),
    "thin wall, film": principled(Transmission_Weight=1, Thin_Wall=True, distribution="GGX", **FILM),
    "principled coat": principled(Coat_Weight=0.8, Coat_Roughness=0.4, Coat_IOR=1.8, Coat_Tint=MINT),
    "principled sheen": principled(Sheen_Weight=0.9, Sheen_Roughness=0.4, Sheen_Tint=MINT),
    "principled alpha": principled(Alpha=0.4),
    "principled glow": principled(Emission_Color=GOLD, Emission_Strength=1, Coat_Weight=1, Coat_Tint=MINT,
                                  Sheen_Weight=0.5, Alpha=0.8),
    "principled film": principled(Base_Color=(0.05, 0.05, 0.05), Specular_Tint=MINT, **FILM),
    "principled bubble": principled(Base_Color=WHITE, Transmission_Weight=1, Roughness=0, IOR=1,
                                    Thin_Film_Thickness=300),
    "principled metal film": principled(Metallic=1, **FILM),
    "metal film": metal("MULTI_GGX", 0.5, **FILM),
    "conductor film": conductor("GGX", 0.5, Thin_Film_Thickness=150, Thin_Film_IOR=2.4),
    "glass film": glass("GGX", 0.4, **FILM),
}
BENT_NODES = {
    "diffuse": node("Diffuse", Color=CLAY, Roughness=0, Normal="bent"),
    "translucent": node("Translucent", Color=MINT, Normal="bent"),
    "mirror": glossy("GGX", 0, Normal="bent"),
    "glossy": glossy("GGX", 0.5, Normal="bent", Anisotropy=0.5, Rotation=0.2, Tangent=TANGENT),
    "clear glass": glass("GGX", 0, Normal="bent"),
    "sheen": sheen("MICROFIBER", 0.6, Normal="bent"),
    "velvet": sheen("ASHIKHMIN", 0.6, Normal="bent"),
    "toon": node("Toon", component="GLOSSY", Color=CLAY, Size=0.6, Smooth=0.3, Normal="bent"),
    "principled": principled(Normal="bent", Coat_Weight=0.5, Coat_Roughness=0.4, Sheen_Weight=0.5),
    "thin wall": principled(Transmission_Weight=1, Thin_Wall=True, Normal="bent"),
    "coat": principled(Coat_Normal="bent", Coat_Weight=1, Coat_Roughness=0.4, Coat_Tint=MINT),
}
SHADERS = {
    **{name: shader(each) for name, each in NODES.items()},
    **{f"bent {name}": shader(each) for name, each in BENT_NODES.items()},
    **{f"uncorrected {name}": shader(BENT_NODES[name], bump_correction=False)
       for name in ("diffuse", "glossy")},
    "sum": shader(NODES["principled coat"], NODES["translucent"], NODES["mirror"], NODES["transparent"]),
}
