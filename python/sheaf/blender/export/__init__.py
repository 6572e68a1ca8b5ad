"""Writes Sheaf's format straight from the scene that Blender evaluates for a render."""
