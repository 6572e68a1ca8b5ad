"""The importers of formats whose best library is for Python. client/import/python.c runs them.

Each format is a module with a function `read(conversion)`. It gives a sheaf.Scene, or else pairs of a frame
and its snapshot. All that it knows of the outside comes through conversion.py.
"""
