"""What Sheaf runs inside Blender. main.py starts a command, and each command is a module here."""
