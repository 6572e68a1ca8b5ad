"""Images that reach Sheaf only in another form, and one that is merely loaded. Each lies beside the file."""

import kit
from kit import saved_image as image

scene = kit.empty_scene(8, 8)
kit.shade(scene.world,
          lambda nodes: nodes("Background", {"Color": nodes("TexEnvironment", image=image("sky.png", 0.9))}))
image("tile.1002.png", 0.7)
tiled = kit.assign(image("tile.1001.png", 0.6), {"source": "TILED"})
kit.shape("plane", kit.material("worn", lambda nodes: nodes("BsdfPrincipled", {
    "Base Color": nodes("TexImage", image=tiled),
    "Roughness": nodes("TexImage", image=image("rough.png", 0.5))})), (0, 0, 0))
image("last.png", 0.1).use_fake_user = True
kit.save()
