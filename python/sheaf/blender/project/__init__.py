"""A project is a .blend with the files that it needs. gathering.py makes one on the client, and opening.py
opens it on a worker.

Both have Blender open a mirror of the files, and mend every stored path before Blender follows it. So Blender
sees the same files in both places and no others, and what it writes beside them is not in the user's folders.
"""
