"""The messages between a worker and its Blender, framed as serve.py describes."""

import json
import socket
import threading
from typing import Any

Json = dict[str, Any]
Files = list[tuple[str, bytes]]


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.socket = socket.socket(fileno=descriptor)
        self.socket.setblocking(True)
        self.reader = self.socket.makefile("rb")
        self.sending = threading.Lock()  # Cycles reports progress from its own threads.

    def receive(self) -> tuple[Json, Files] | None:
        """None once the worker has closed the socket."""
        line = self.reader.readline()
        if not line:
            return None
        message = json.loads(line)
        return message, [(file["name"], self.reader.read(file["size"])) for file in message.get("files", ())]

    def send(self, message: Json, files: Files | None = None) -> None:
        if files:
            message = {**message, "files": [{"name": name, "size": len(data)} for name, data in files]}
        # A name in a .blend need not be UTF-8, and the worker's parser refuses a lone surrogate.
        line = json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
        with self.sending:
            self.socket.sendall(line)
            for _, data in files or ():
                self.socket.sendall(data)
