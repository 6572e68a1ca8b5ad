"""One scene with every stage and primitive: uneven fog, skin, hair, a moving box and a displaced floor."""

import bpy
import numpy as np

import kit

scene = kit.empty_scene(48, 32)
kit.assign(scene.cycles, {"samples": 512, "volume_bounces": 1, "max_bounces": 6})
kit.assign(scene.render, {"use_motion_blur": True, "motion_blur_shutter": 1})
kit.shade(scene.world, lambda nodes: nodes("Background", {"Color": (0.3, 0.3, 0.3)}))
kit.camera("camera", (0, -6, 2.5), (0, 0, 0.7), lens=45)
kit.light("AREA", (1, -2, 4), (0, 0, 0), energy=300, size=2)

ground = kit.simple("ground", "BsdfDiffuse", Color=(0.6, 0.6, 0.6))
nodes, ground.displacement_method = kit.Nodes(ground.node_tree), "DISPLACEMENT"
kit.feed(nodes.tree, nodes.tree.get_output_node("CYCLES").inputs["Displacement"],
         nodes("Displacement", {"Height": nodes("TexNoise"), "Scale": 0.5}))
kit.shape("grid", ground, (0, 0, -0.2), size=9)

fog = kit.material("fog", lambda nodes: nodes("BsdfTransparent"))
nodes = kit.Nodes(fog.node_tree)
kit.feed(nodes.tree, nodes.tree.get_output_node("CYCLES").inputs["Volume"],
         nodes("VolumeScatter", {"Color": (0.3, 0.6, 0.9), "Density": nodes("TexNoise", {"Scale": 2})}))
kit.shape("cube", fog, (-1.2, 0, 1), (1, 1, 0.9))

kit.shape("ico_sphere", kit.simple("wax", "SubsurfaceScattering", Color=(0.9, 0.6, 0.4), Scale=0.3),
          (-0.4, 0, 0.8), radius=0.7)

box = kit.shape("cube", kit.simple("box", "BsdfDiffuse", Color=(0.8, 0.1, 0.1)), (0, -1.2, 0.3), (0.3,) * 3)
for frame in 0, 2:
    box.location.x = 0.8 * frame
    box.keyframe_insert("location", frame=frame)

tuft = bpy.data.hair_curves.new("tuft")
tuft.add_curves([3] * 40)
roots = np.random.default_rng(1).uniform(-0.4, 0.4, (40, 1, 3)) * (1, 1, 0)
tuft.position_data.foreach_set("vector", np.ravel(roots + [(0, 0, 0), (0.1, 0, 0.8), (0.4, 0, 1.6)]))
tuft.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.03] * 120)
tuft.materials.append(kit.simple("hair", "BsdfHairPrincipled", Color=(0.4, 0.25, 0.1)))
scene.collection.objects.link(kit.assign(bpy.data.objects.new("tuft", tuft), {"location": (1.3, 0.3, 0)}))

kit.finish(1)
