"""Many small files beside OUT.blend, each named after the function that makes it."""

from pathlib import Path

import bpy

import kit

FOLDER = Path(kit.OUTPUT).parent


def plane(surface=None):
    return kit.shape("plane", surface, (0, 0, 0))


def wear(path):
    image = kit.assign(bpy.data.images.new("poster", 1, 1), {"source": "FILE", "filepath_raw": str(path)})
    plane(kit.material("worn", lambda nodes: nodes("Emission", {"Color": nodes("TexImage", image=image)})))


def drive(expression):
    surface = kit.simple("pulse", "Emission")
    plane(surface)
    surface.node_tree.nodes["Emission"].inputs[1].driver_add("default_value").driver.expression = expression


def add_nodes(owner, *kinds):
    """A chain of geometry nodes that ends in the group's output."""
    tree = bpy.data.node_groups.new("chain", "GeometryNodeTree")
    owner.modifiers.new("nodes", "NODES").node_group = tree
    kit.add_socket(tree, "OUTPUT", "Geometry")
    chain = [tree.nodes.new(kind) for kind in (*kinds, "NodeGroupOutput")]
    for node, following in zip(chain, chain[1:]):
        tree.links.new(node.outputs[0], following.inputs[0])
    return chain


def absolute_paths():
    """An image on the left and a linked object on the right, which a test moves away and back."""
    lit = plane(kit.simple("lit", "Emission"))
    lit.location.x = 1
    bpy.data.libraries.write(str(FOLDER / "lent.blend"), {lit})
    bpy.data.objects.remove(lit)
    with bpy.data.libraries.load(str(FOLDER / "lent.blend"), link=True) as (available, wanted):
        wanted.objects = available.objects
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    wear(kit.saved_image("lent.png", 1).filepath_raw)
    bpy.context.object.location.x = -1


def ambiguous():
    for folder, shade in ("day", 0.9), ("night", 0.1):
        (FOLDER / folder).mkdir()
        kit.saved_image("sky.png", shade)
        (FOLDER / "sky.png").rename(FOLDER / folder / "sky.png")
    wear("C:\\maps\\sky.png")


def idle_slot():
    """No face is in the slot whose image is missing."""
    wear("//gone.png")
    mesh = bpy.context.object.data
    mesh.materials.append(kit.simple("lit", "Emission"))
    mesh.polygons[0].material_index = 1


def rim_in_idle_slot():
    idle_slot()
    bpy.context.object.modifiers.new("shell", "SOLIDIFY").material_offset_rim = -1


def simple_driver():
    drive("frame / 4")


def python_driver():
    drive("len('four') / 8")


def panel_script():
    script = kit.assign(bpy.data.texts.new("panel.py"), {"use_module": True})
    script.write(f"open({str(FOLDER / 'script ran')!r}, 'w')")


def freestyle_script():
    bpy.context.scene.render.use_freestyle = True
    bpy.context.view_layer.freestyle_settings.mode = "SCRIPT"


def computed_import():
    add_nodes(plane(), "FunctionNodeReplaceString", "GeometryNodeImportOBJ")


def two_scenes():
    """Only the view layer "broken" of the scene "other" shows an image that is missing."""
    scene = bpy.context.scene
    other = kit.assign(scene.copy(), {"name": "other", "use_fake_user": True})
    other.render.resolution_x = 24
    wear("//gone.png")
    props = bpy.data.collections.new("props")
    props.objects.link(bpy.context.object)
    scene.collection.objects.unlink(bpy.context.object)
    other.collection.children.link(props)
    other.view_layers.new("broken")
    other.view_layers[0].layer_collection.children["props"].exclude = True


def eevee():
    is_next = (4, 2) <= bpy.app.version < (5, 0)
    bpy.context.scene.render.engine = "BLENDER_EEVEE_NEXT" if is_next else "BLENDER_EEVEE"
    plane()


def toon():
    eevee()
    plane(kit.material("toon", lambda nodes: nodes("Emission", {
        "Color": nodes("ShaderToRGB", {"Shader": nodes("BsdfDiffuse")})})))


for case in (absolute_paths, ambiguous, idle_slot, rim_in_idle_slot, simple_driver, python_driver,
             panel_script, freestyle_script, computed_import, two_scenes, eevee, toon):
    made = kit.empty_scene(16, 8)
    made.view_settings.view_transform, made.cycles.samples = "Standard", 4
    kit.camera("camera", (0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=4).rotation_euler = 0, 0, 0
    case()
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{case.__name__}.blend"), relative_remap=False)
