"""The protocol of docs/protocol.md, written afresh: peers for what the real binary would never say, and a
worker that renders nothing. Its pixels are a known function of where they lie, so a test can tell what a
frame must be."""

import contextlib
import json
import random
import threading
import time
import weakref

import msgpack
import numpy as np
import zmq
from zmq.utils import z85

from support.farm import PATIENCE, wait_until

RENDER, DENOISE, BLENDER, COMPOSITE = range(4)
RETURNED, BAD_INPUT, TOO_LARGE, BAD_DEVICE, BAD_DISK, BAD_ASSET = range(6)
CRASH = 8
RATE = 1e5  # paths a second: what the coordinator guesses for one core
PIECE_SIZE = 128 << 10
DENOISED_VALUE = 0.25


def encode(kind, **fields):
    return msgpack.packb({"protocol": 2, "type": kind, **fields})


class Peer:
    """One session. `key` is a key file; without it nothing is encrypted."""

    def __init__(self, farm, key, hello=True):
        self.lock = threading.RLock()
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.reconnect_ivl = -1
        if key:
            fields = json.loads(key.read_text())
            self.socket.curve_serverkey = z85.encode(bytes.fromhex(fields["coordinator_key"]))
            self.socket.curve_secretkey = secret = z85.encode(bytes.fromhex(fields["secret_key"]))
            self.socket.curve_publickey = zmq.curve_public(secret)
        self.socket.connect(f"tcp://{farm.address}")
        if hello:
            self.send("hello")
            self.expect("welcome")
            self.keep_alive()

    def __del__(self):
        with self.lock:
            self.socket.close()

    def send(self, kind, **fields):
        with self.lock, contextlib.suppress(zmq.Again):  # the connection has gone
            if not self.socket.closed:  # a ping may come while this is being deleted
                self.socket.send(encode(kind, **fields), zmq.DONTWAIT)

    def send_parts(self, parts):
        with self.lock:
            self.socket.send_multipart(parts)

    def keep_alive(self):
        """For as long as this object lasts, however long the test looks away."""
        def beat(reference):
            while peer := reference():
                peer.send("ping")
                del peer
                time.sleep(1)

        threading.Thread(target=beat, args=[weakref.ref(self)], daemon=True).start()

    def receive(self, seconds):
        """The next message but a ping; None if none comes."""
        deadline = time.monotonic() + seconds
        with self.lock:
            while self.socket.poll(max(deadline - time.monotonic(), 0) * 1000):
                with contextlib.suppress(zmq.Again):
                    message = msgpack.unpackb(self.socket.recv(zmq.DONTWAIT))
                    if message["type"] != "ping":
                        return message
                    self.send("ping")
        return None

    def expect(self, kind):
        """The next message, which must be of that kind unless that is None."""
        message = self.receive(PATIENCE)
        assert message and kind in (None, message["type"]), message
        return message

    def ask(self, kind, answer, **fields):
        self.send(kind, request=7, **fields)
        return self.expect(answer)


def packed(piece, channels):
    """As the manual says."""
    def channel(values):
        width = int(values.max() - values.min()).bit_length()
        bits = sum(int(value - values.min()) << width * place for place, value in enumerate(values))
        return values.min().tobytes() + bytes([width]) + bits.to_bytes(8 * width, "little")

    blocks = np.frombuffer(piece, np.uint32).reshape(-1, 64, channels)
    return b"".join(channel(values) for block in blocks for values in block.T)


def pass_pixels(frame, first_block, block_count, first_sample, channels):
    """As a result lies."""
    places = np.arange(first_block * 64 * channels, (first_block + block_count) * 64 * channels)
    return (((places * 37 + frame * 101 + first_sample * 13) % 1009) / 1009).astype(np.float32)


def expected_frame(width, height, ladder, frame=0, channels=4):
    """`ladder` has the first sample of each pass, and then the number of samples."""
    columns, rows = -(-width // 8), -(-height // 8)
    total = sum(pass_pixels(frame, 0, columns * rows, first, channels).astype(np.float64) * (end - first)
                for first, end in zip(ladder, ladder[1:]))
    blocks = (total * (1 / ladder[-1])).astype(np.float32).reshape(rows, columns, 8, 8, channels)
    return blocks.transpose(0, 2, 1, 3, 4).reshape(rows * 8, columns * 8, channels)[:height, :width].copy()


def paths_of(lease):
    return lease["block_count"] * 64 * lease["sample_count"]


class FakeWorker:
    """It acts only when called. It fails the test if it is leased blocks that it has had acknowledged."""

    def __init__(self, farm, name="fake", channels=4, denoised_pixels=0, tags=(), memory=1 << 30, **offer):
        self.farm, self.channels, self.denoised_pixels = farm, channels, denoised_pixels
        self.run = random.getrandbits(63) + 1
        self.offer = dict(run=self.run, name=name, renderer="fake", tags=[{"text": tag} for tag in tags],
                          kinds=[{"text": "render"}] + [{"text": "denoise"}] * bool(denoised_pixels),
                          devices=[{"name": "none", "compute_units": 1, "memory": memory}]) | offer
        self.leases, self.sent, self.acknowledged, self.revoked = {}, set(), set(), set()
        self.answered = []
        self.join()

    def join(self):
        """In a new session, with the leases that it holds."""
        self.peer = Peer(self.farm, self.farm.worker_key)
        self.sent.clear()
        held = [{"lease": number, "ticket": lease["ticket"]} for number, lease in self.leases.items()]
        self.peer.send("join", leases=held, **self.offer)

    def leave(self):
        self.peer.send("goodbye")
        while self.peer.expect(None)["type"] != "goodbye":
            pass

    @staticmethod
    def parts_of(lease):
        blocks = range(lease["first_block"], lease["first_block"] + lease["block_count"]) or ["denoised"]
        return {(lease["job"], lease["frame"], lease["first_sample"], block) for block in blocks}

    def listen(self, seconds=0.01):
        while message := self.peer.receive(seconds):
            seconds = 0
            if message["type"] == "lease":
                assert not self.parts_of(message) & self.acknowledged, "acknowledged work was leased again"
                self.leases[message["lease"]] = message
            elif message["type"] == "ack":
                self.acknowledged |= self.parts_of(self.leases.pop(message["lease"]))
            elif message["type"] == "revoke":
                self.revoked.add(message["lease"])
                self.leases.pop(message["lease"], None)
            elif message["type"] == "pull":
                self.pulled(message)

    def pulled(self, pull):
        raise AssertionError("a result was pulled that had not been announced")

    def unsent(self):
        return [lease for number, lease in self.leases.items() if number not in self.sent]

    def next_lease(self):
        deadline = time.monotonic() + PATIENCE
        self.listen(0)
        while not self.unsent():
            assert time.monotonic() < deadline, "no lease came"
            self.listen()
        return self.unsent()[0]

    def pixels_for(self, lease):
        if lease["kind"] == DENOISE:
            return np.full(4 * self.denoised_pixels, DENOISED_VALUE, np.float32)
        return pass_pixels(lease["frame"], lease["first_block"], lease["block_count"], lease["first_sample"],
                           self.channels)

    def answer(self, lease, pixels=None, pack=None, **fields):
        data = (self.pixels_for(lease) if pixels is None else pixels).tobytes()
        unit = 16 if lease["kind"] == DENOISE else 256 * self.channels
        step = PIECE_SIZE // unit * unit
        for offset in range(0, len(data), step):
            piece = data[offset:offset + step]
            self.peer.send("result", lease=lease["lease"], offset=offset, size=len(data),
                           paths=paths_of(lease), seconds=paths_of(lease) / RATE, **fields,
                           **{"packed": pack(piece, self.channels)} if pack else {"pixels": piece})
        self.sent.add(lease["lease"])
        self.answered.append(lease)

    def release(self, lease, cause, text="", **fields):
        del self.leases[lease["lease"]]
        self.peer.send("release", lease=lease["lease"], cause=cause, text=text, **fields)

    def store(self, lease):
        """Answers, and waits for the acknowledgement."""
        self.answer(lease)
        wait_until(lambda: self.listen() or lease["lease"] not in self.leases)
        assert lease["lease"] not in self.revoked

    def work_until(self, condition):
        def work():
            for _ in range(20):
                self.listen(0.003)
                for lease in self.unsent():
                    self.answer(lease)
            return condition()

        return wait_until(work)

    def work(self, count):
        """Answers so many leases, one at a time, and gives them."""
        for _ in range(count):
            self.answer(self.next_lease())
        return self.answered[-count:]

    def finish(self, job):
        self.work_until(lambda: self.farm.status(job)["state"] in ("done", "failed"))
