"""The devices that Cycles finds, and the choice of an engine and a device."""

import re
from typing import Any

import bpy

from sheaf.blender.render.channel import Json
from sheaf.blender.render.properties import override

BACKENDS = ("OPTIX", "CUDA", "HIP", "ONEAPI")  # Of two that drive one GPU, the faster is first.
PCI_ADDRESS = re.compile(r"[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}")


class DeviceFault(Exception):
    """This machine cannot render the frame, though another might."""


def cycles_preferences() -> Any:
    return bpy.context.preferences.addons["cycles"].preferences


def distinct_devices(found: list[tuple[str, str, str]]) -> list[Json]:
    """Takes each device's name, backend and id, as Cycles lists them. An id holds the GPU's PCI address."""
    order = ("CPU", *BACKENDS)
    devices: dict[str, Json] = {}
    for name, backend, identifier in sorted(found, key=lambda device: order.index(device[1])):
        address = PCI_ADDRESS.search(identifier.lower())
        pci = address[0] if address else None
        devices.setdefault(pci or identifier,
                           {"id": identifier, "name": name, "backend": backend, "pci": pci})
    return list(devices.values())


def find_devices() -> list[Json]:
    import _cycles  # It exists once Blender has started.
    built = [kind for kind, *_ in cycles_preferences().get_device_types(bpy.context) if kind in BACKENDS]
    found = [device[:3] for kind in ("NONE", *built) for device in _cycles.available_devices(kind)]
    return distinct_devices(found)


def has_denoiser() -> bool:
    import _cycles
    return bool(_cycles.with_openimagedenoise)


def enable_gpu(identifier: str) -> None:
    backend = next((device["backend"] for device in find_devices() if device["id"] == identifier), None)
    if not backend:
        raise DeviceFault(f"Cycles does not find the device {identifier}")
    preferences = cycles_preferences()
    preferences.compute_device_type = backend
    preferences.get_devices_for_type(backend)  # This fills the list.
    for device in preferences.devices:
        device.use = device.id == identifier


def use_device(identifier: str, threads: int) -> None:
    """For every scene, since the compositor or the sequencer of one may render another."""
    if identifier != "CPU":
        enable_gpu(identifier)
    for scene in bpy.data.scenes:
        override(scene.cycles, device="CPU" if identifier == "CPU" else "GPU")
        override(scene.render, threads_mode="FIXED" if threads else "AUTO", threads=threads or 1)
        # The compositor would take any GPU that can draw, and abort where none can.
        if hasattr(scene.render, "compositor_device"):
            override(scene.render, compositor_device="CPU")


def use_engine(scene: Any, engine: str) -> None:
    eevee = "BLENDER_EEVEE_NEXT" if (4, 2) <= bpy.app.version < (5, 0) else "BLENDER_EEVEE"
    override(scene.render, engine=eevee if engine == "eevee" else "CYCLES")
