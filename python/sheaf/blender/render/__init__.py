"""Rendering with Blender's own engines, for serve.py. session.py puts the parts together."""
