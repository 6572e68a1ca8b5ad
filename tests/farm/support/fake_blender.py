"""Jobs for Blender, and a worker that takes them without any Blender, all over the wire. The coordinator
reads neither a scene nor an attachment, so any bytes do for both."""

import ctypes
import random

import msgpack
import numpy as np

from support.wire import COMPOSITE, PIECE_SIZE, FakeWorker, Peer, pass_pixels

FINAL, RAW = range(2)
COMPOSITED_VALUE = 0.75

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits.argtypes = ctypes.c_char_p, ctypes.c_size_t
XXHASH.XXH3_64bits.restype = ctypes.c_uint64


def checksum(data):
    return XXHASH.XXH3_64bits(data, len(data))


def download(peer, request, size, **fields):
    return b"".join(peer.ask(request, "piece", offset=offset, **fields)["data"]
                    for offset in range(0, size, PIECE_SIZE))


def attachments(peer, **which):
    """A frame's, by their first block and their count of blocks; None while the frame is not there."""
    listed = peer.ask("list_attachments", "attachments", **which)
    return {(each["first_block"], each["block_count"]):
            download(peer, "read_attachment", each["size"], id=each["id"], **which)
            for each in listed["list"]} if listed["ready"] else None


def pixels(peer, **which):
    """None while the frame is not there."""
    frame = peer.ask("open_frame", "frame", **which)
    shape = frame["height"], frame["width"], frame["channels"]
    data = download(peer, "read_frame", 4 * int(np.prod(shape)), checksum=frame["checksum"], **which)
    return np.frombuffer(data, np.float32).reshape(shape) if data else None


def submit_changed(farm, scene, arguments, change):
    """Submits what `sheaf submit` makes of the arguments, once change() has edited the description."""
    model = int(farm.submit(scene, *arguments, "--tag", "nobody-has-this"))
    admin = Peer(farm, farm.admin_key)
    description = msgpack.unpackb(admin.ask("describe", "description", job=model)["description"])
    description["tags"] = []
    change(description)
    job = admin.ask("submit", "submitted", token=random.randbytes(32), description=msgpack.packb(description))
    admin.ask("control", "done", job=model, action=4)
    return job["job"]


def submit_for_blender(farm, scene, *arguments, version="5.2", may_split=True, needs_finishing=True,
                       **members):
    def change(description):
        description["engine"].update({"engine": "cycles", "blender-version": version})
        description["series"][0].update({"may-split": str(may_split).lower(),
                                         "needs-finishing": str(needs_finishing).lower()})
        description.update({name.replace("_", "-"): value for name, value in members.items()})

    return submit_changed(farm, scene, arguments, change)


class FakeBlender(FakeWorker):
    """It announces each result, and sends it when it is pulled. It composites once it has the bands."""

    def __init__(self, farm, name="fake", versions=("5.2.1",), devices=1, attachment_size=1000):
        self.attachment_size, self.results, self.bands = attachment_size, {}, None
        blenders = [{"version": version, "cycles": True} for version in versions]
        super().__init__(farm, name, kinds=[{"text": "blender"}, {"text": "composite"}],
                         devices=[{"name": "none", "blender_only": True, "blenders": blenders}] * devices)

    @staticmethod
    def parts_of(lease):
        return {(lease["kind"], *part) for part in FakeWorker.parts_of(lease)}

    def attachment_for(self, kind, frame, first_block):
        return np.random.default_rng([kind, frame, first_block]).bytes(self.attachment_size)

    def pixels_for(self, lease):
        blocks = pass_pixels(lease["frame"], lease["first_block"], lease["block_count"], 0, self.channels)
        return np.full_like(blocks, COMPOSITED_VALUE) if lease["kind"] == COMPOSITE else blocks

    def read_bands(self, lease):
        return attachments(Peer(self.farm, self.farm.worker_key), job=lease["job"], frame=lease["frame"],
                           form=RAW, run=self.run, ticket=lease["ticket"])

    def answer(self, lease, **fields):
        attachment = self.attachment_for(lease["kind"], lease["frame"], lease["first_block"])
        self.results[lease["lease"]] = lease, attachment
        self.peer.send("result", **dict(lease=lease["lease"], held=True, size=self.pixels_for(lease).nbytes,
                                        seconds=100, attachment_size=len(attachment),
                                        attachment_checksum=checksum(attachment)) | fields)
        self.sent.add(lease["lease"])

    def pulled(self, pull):
        lease, attachment = self.results[pull["lease"]]
        if pull["pixels"]:
            super().answer(lease)
        else:
            self.peer.send("attached", lease=pull["lease"], offset=pull["offset"],
                           data=attachment[pull["offset"]:pull["offset"] + PIECE_SIZE])
