"""A scripted Blender, jobs for it that need no Blender to submit, and a look at a worker's processes."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import msgpack
import numpy as np
import pytest

from support.farm import wait_until
from support.scene_format import nodes, read_index
from support.wire import Peer

WIDTH, HEIGHT = 16, 32
CPU = {"id": "CPU", "name": "Some processor", "backend": "CPU", "pci": None}
NO_OPENCL = {"OCL_ICD_VENDORS": "/dev/null/none"}

needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap") or subprocess.run("bwrap --unshare-all --ro-bind / / --proc /proc true".split(),
                                                capture_output=True).returncode,
    reason="needs bubblewrap, and leave to make namespaces")


def gpu(name, pci=None):
    return {"id": f"OPTIX_{name}_{pci}", "name": name, "backend": "OPTIX", "pci": pci}


class StandIn:
    """stand_in_blender.py, in a folder like that of a Blender from blender.org."""

    def __init__(self, folder, version="5.2.1", gpus=(), eevee=False):
        self.folder, self.program = folder, folder / "blender"
        (folder / "lib").mkdir(parents=True)
        offer = {"full_version": version, "eevee": eevee, "devices": [CPU, *gpus]}
        (folder / "lib/offer.json").write_text(json.dumps(offer))
        shutil.copy(Path(__file__).with_name("stand_in_blender.py"), self.program)
        self.program.chmod(0o755)

    def open(self, gate):
        (self.folder / "lib" / gate).touch()


def without_sandbox(folder):
    """The environment of a machine whose bubblewrap may not make namespaces."""
    (folder / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace'; exit 1")
    (folder / "bwrap").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def submit_project(farm, blend="", files=None, frames="1", scripts=False, splits=False, paths=(), **settings):
    """Sends a project as it stands, as any holder of the key could. `blend` is a script for the stand-in,
    or the bytes of a real file. Gives the job's id."""
    blend = blend if isinstance(blend, bytes) else textwrap.dedent(blend).encode()
    contents = {"a.blend": blend, **(files or {})}
    project = nodes.Project(blend="a.blend", paths=paths, files=[
        nodes.ProjectFile(place=place, content=content) for place, content in sorted(contents.items())])
    packed = farm.folder / "project.sheaf"
    nodes.save(packed, nodes.Scene(projects=[project]))
    assets, roots = read_index(packed)
    series = {"scene": roots[0].hex(), "width": str(WIDTH), "height": str(HEIGHT), "frames": frames,
              "view-count": "1", "variant-count": "1", "may-split": json.dumps(splits),
              "needs-finishing": json.dumps(splits)}
    job = {"name": "project", "submitter": "test", "priority": "50", "tags": [], "variants": [""],
           "left-out": [], "views": [{"kind": "default"}], "series": [series], "assets": b"".join(assets),
           "engine": {"engine": "cycles", "scripts": json.dumps(scripts)},
           "settings": {"size": f"{WIDTH}x{HEIGHT}", "samples": "1", **settings}}
    peer = Peer(farm, farm.admin_key)
    request = {"token": os.urandom(32), "description": msgpack.packb(job)}
    for wanted in peer.ask("submit", "submitted", **request).get("wanted", []):
        data = assets[wanted["hash"]]
        for offset in range(0, len(data), 1 << 17):
            peer.ask("upload", "done", asset=wanted["hash"], offset=offset, size=len(data),
                     data=data[offset:offset + (1 << 17)])
    return str(peer.ask("submit", "submitted", **request)["job"])


def expected_frame(number, composited=False):
    return np.array([[(number, row, composited, 1)] * WIDTH for row in range(HEIGHT)], np.float32)


def told(farm, job):
    """What the job's script gave to tell(), once it is done."""
    farm.wait(job)
    return {name: value for fact in re.findall(r"told (\{.*\})", farm.run("logs", job).stdout)
            for name, value in json.loads(fact).items()}


def descendants(pid):
    """Their ids, each before its own children."""
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                for child in (task / "children").read_text().split():
                    found += [int(child), *descendants(child)]
    return found


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    return False


def workspaces(worker):
    return list(worker.cache.glob("blender/run-*"))


def wait_until_all_is_gone(worker, processes):
    wait_until(lambda: not any(map(is_running, processes)) and not workspaces(worker))
