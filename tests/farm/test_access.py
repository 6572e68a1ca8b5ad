"""Who is let in, what each key may do, and what becomes of a peer that does not keep to the protocol."""

import contextlib
import json
import re
import shutil
import socket
import stat

import msgpack
import numpy as np
import pytest
import zmq
from zmq.utils import z85

from support.farm import PATIENCE, ROOT, Farm, assert_same_pixels, free_port, wait_until
from support.relay import Relay
from support.wire import BAD_INPUT, FakeWorker, Peer, encode, expected_frame

SMALL = ("--size", "16x16", "--samples", 16)
SMALL_FRAME = expected_frame(16, 16, (0, 16))
HELLO = encode("hello")


@pytest.fixture
def farm(farm):
    farm.start_coordinator()
    return farm


def altered_key(farm, key, **changes):
    path = farm.folder / farm.unique("altered")
    path.write_text(json.dumps(json.loads(key.read_text()) | changes))
    return path


def test_without_the_farms_key_nobody_is_answered(farm):
    strangers = [Peer(farm, key, hello=False)
                 for key in (None, altered_key(farm, farm.admin_key, secret_key="11" * 32))]
    for stranger in strangers:
        stranger.send("hello")
        stranger.send("status", request=1)
    Peer(farm, farm.admin_key).ask("status", "json")
    assert [stranger.receive(0.3) for stranger in strangers] == [None, None]


@pytest.mark.parametrize("command, role", [("status", "admin"), ("worker", "worker")])
def test_another_farms_key_is_refused_as_such(farm, tmp_path, shared_cache, command, role):
    with contextlib.closing(Farm(tmp_path, shared_cache)) as other:
        other.start_coordinator()
    key = other.directory / f"{role}.key"
    refusal = farm.run(command, "--farm", key, "--connect", farm.address, status=3)
    assert "refused this key: it is another farm's" in refusal.stderr


def test_a_worker_with_the_admin_key_ends_and_names_the_right_one(farm):
    assert "use worker.key" in farm.run("worker", "--farm", farm.admin_key, status=3).stderr


def test_a_tunnel_with_no_coordinator_behind_it_is_not_taken_for_a_refusal(farm):
    farm.coordinator.stop()
    with Relay(farm, cut_after=float("inf")) as tunnel:
        worker = farm.start_worker("--connect", tunnel.address, wait=False)
        worker.wait_for_log("what answers there is no coordinator")
        farm.start_coordinator()
        wait_until(lambda: worker.check_running() or farm.worker(worker.worker_name))


def test_a_missing_or_broken_key_file_is_named(farm):
    assert "none.key: No such file" in farm.run("status", "--farm", "none.key", status=3).stderr
    (farm.folder / "cut.key").write_bytes(farm.admin_key.read_bytes()[:-20])
    assert "cut.key: not a Sheaf key file" in farm.run("status", "--farm", "cut.key", status=None).stderr


def test_a_workers_key_cannot_submit_steer_or_fetch_whatever_its_file_says(farm, rolling_ball):
    job = farm.submit(rolling_ball, *SMALL)
    worker = FakeWorker(farm)
    lease = worker.next_lease()
    worker.finish(job)
    promoted = altered_key(farm, farm.worker_key, role="admin")
    for command in [("submit", rolling_ball), ("cancel", job), ("fetch", job, "-o", "a.exr"),
                    ("rekey", "admin")]:
        assert "worker key is refused" in farm.run(*command, "--farm", promoted, status=3).stderr

    peer = Peer(farm, farm.worker_key)
    for kind in ("submit", "upload", "find_last", "status", "logs", "describe", "follow", "preview",
                 "control", "drain", "replace_key", "open_frame", "read_frame"):
        failure = peer.ask(kind, "failure", job=int(job), run=worker.run, ticket=lease["ticket"])
        assert "worker key is refused" in failure["text"]
    assert [each["state"] for each in farm.status()["jobs"]] == ["done"]


def test_a_denoising_ticket_opens_one_frame_while_its_lease_lasts(farm, rolling_ball):
    job = farm.submit(rolling_ball, *SMALL, "--frames", "0-1", "--denoise")
    denoiser = FakeWorker(farm, denoised_pixels=256, unavailable="not yet")
    FakeWorker(farm, channels=10).work_until(lambda: farm.status(job)["progress"] == 1)
    denoiser.peer.send("report")
    lease = denoiser.next_lease()
    peer, proof = Peer(farm, farm.worker_key), dict(job=int(job), form=1, ticket=lease["ticket"])
    assert peer.ask("open_frame", "frame", frame=lease["frame"], run=denoiser.run, **proof)["width"] == 16
    peer.ask("open_frame", "failure", frame=1 - lease["frame"], run=denoiser.run, **proof)
    peer.ask("open_frame", "failure", frame=lease["frame"], run=denoiser.run ^ 1, **proof)
    denoiser.store(lease)
    peer.ask("open_frame", "failure", frame=lease["frame"], run=denoiser.run, **proof)


def test_a_worker_cannot_answer_for_a_chunk_that_it_does_not_hold(farm, rolling_ball):
    job = farm.submit(rolling_ball, *SMALL)
    holder = FakeWorker(farm, "holder")
    lease = holder.next_lease()
    other = FakeWorker(farm, "holder", unavailable="it takes no work")
    other.leases[lease["lease"]] = lease
    other.join()
    assert other.peer.expect("revoke")["lease"] == lease["lease"]
    other.release(lease, BAD_INPUT, "not its to fail")
    other.answer(lease, np.zeros_like(holder.pixels_for(lease)))
    assert other.peer.expect("revoke")["lease"] == lease["lease"]
    holder.finish(job)
    assert_same_pixels(farm.fetch(job), SMALL_FRAME)


def test_secrets_stay_in_files_that_only_their_owner_reads(farm, rolling_ball):
    keys = list(farm.directory.rglob("*.key"))
    assert len(keys) == 5 and {stat.S_IMODE(key.stat().st_mode) for key in keys} == {0o600}
    farm.start_worker()
    job = farm.submit(rolling_ball, "--tag", "none")
    secrets = [json.loads(key.read_text())["secret_key"] for key in keys]
    said = farm.run("rekey", "worker").stderr + farm.run("logs", job).stdout + json.dumps(farm.status())
    secrets.append(json.loads(farm.worker_key.read_text())["secret_key"])
    said += "".join(process.log + process.output for process in farm.processes)
    assert not [secret for secret in secrets if secret[:16] in said]
    assert stat.S_IMODE(farm.worker_key.stat().st_mode) == 0o600


def test_nothing_travels_in_the_clear(farm, rolling_ball):
    class Recorder(Relay):
        heard = b""

        def carry(self, source):
            with contextlib.suppress(OSError):
                self.heard += source.recv(1 << 16, socket.MSG_PEEK)
            return super().carry(source)

    with Recorder(farm, cut_after=float("inf")) as relay:
        farm.submit(rolling_ball, "--name", "unreleased-product", "--connect", relay.address)
    assert b"CURVE" in relay.heard and not re.search(b"unreleased-product|protocol|bufferViews", relay.heard)


@pytest.mark.parametrize("role", ["worker", "admin"])
def test_a_replaced_key_is_refused_and_jobs_are_kept(farm, rolling_ball, role):
    job = farm.submit(rolling_ball, "--size", "64x64", "--samples", 16)
    worker = FakeWorker(farm)
    worker.store(worker.next_lease())
    old = altered_key(farm, farm.directory / f"{role}.key")
    connected = Peer(farm, old)
    farm.run("rekey", role)
    connected.expect("goodbye")
    connected.send("hello")
    connected.expect("goodbye")

    farm.coordinator.crash()
    farm.start_coordinator()
    refusal = farm.run("worker" if role == "worker" else "status", "--farm", old, status=3)
    assert "it has been replaced" in refusal.stderr
    worker.join()
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), expected_frame(64, 64, (0, 16)))


def test_without_its_secrets_a_farm_makes_new_keys_and_keeps_its_jobs(farm, rolling_ball):
    job = farm.submit(rolling_ball, *SMALL)
    old = altered_key(farm, farm.admin_key)
    farm.coordinator.stop()
    shutil.rmtree(farm.directory / "secrets")
    farm.start_coordinator()
    assert "refused this key" in farm.run("status", "--farm", old, status=3).stderr
    assert farm.status(job)["state"] == "queued"


def test_the_coordinator_names_another_protocol_version(farm):
    peer = Peer(farm, farm.worker_key, hello=False)
    peer.send("hello", protocol=3)
    assert peer.expect("goodbye")["protocol"] == 2
    farm.coordinator.wait_for_log("speaks protocol version 3")


@pytest.mark.parametrize("command, role", [("status", "admin"), ("worker", "worker")])
def test_a_client_names_another_protocol_version(farm, command, role):
    secret = json.loads((farm.directory / "secrets/coordinator.key").read_text())["secret_key"]
    address = f"127.0.0.1:{free_port()}"
    with zmq.Context.instance().socket(zmq.ROUTER) as later:
        later.linger, later.curve_server = 0, True
        later.curve_secretkey = z85.encode(bytes.fromhex(secret))
        later.bind(f"tcp://{address}")
        client = farm.start(command, "--farm", farm.directory / f"{role}.key", "--connect", address)

        def refuse():
            if later.poll(10):
                later.send_multipart([later.recv_multipart()[0], msgpack.packb({"protocol": 3})])
            return client.poll() is not None

        wait_until(refuse)
    assert client.returncode == 3 and "speaks protocol version 3, and this Sheaf version 2" in client.log


def test_a_malformed_message_costs_its_sender_the_session_and_others_nothing(farm, rolling_ball):
    job = farm.submit(rolling_ball, *SMALL)
    worker = FakeWorker(farm)
    lease = worker.next_lease()
    either = [[b""], [b"\xc1"], [b"\xdd\x7f\xff\xff\xff"], [b"\x91" * 1000 + b"\x00"], [HELLO[:-1]], [HELLO],
              [encode("ping") + b"\x00"], [encode("ping"), encode("ping")], [encode("status", job="1")],
              [encode("ack")]]
    as_worker = [[encode("result")], [encode("ping", padding=bytes(2 << 20))]]
    as_admin = [[encode("upload", asset=bytes(32), size=1, data=b"too long")]]
    for key, cases in (farm.worker_key, either + as_worker), (farm.admin_key, either + as_admin):
        for parts in cases:
            peer = Peer(farm, key)
            peer.send_parts(parts)
            peer.expect("goodbye")

    peer = Peer(farm, farm.admin_key)
    with peer.lock, peer.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
        peer.send("ping", padding=bytes(34 << 20))
        assert monitor.poll(PATIENCE * 1000)
        peer.socket.disable_monitor()
    worker.store(lease)
    worker.finish(job)
    assert_same_pixels(farm.fetch(job), SMALL_FRAME)


def test_a_request_that_makes_no_sense_is_answered_with_why(farm, rolling_ball):
    job = int(farm.submit(rolling_ball, *SMALL))
    peer = Peer(farm, farm.admin_key)
    description = msgpack.unpackb(peer.ask("describe", "description", job=job)["description"])
    description["settings"]["samples"] = "0"
    for kind, fields, cause in [
            ("submit", dict(description=b"\x01"), ""),
            ("submit", dict(description=msgpack.packb(description)), "samples"),
            ("upload", dict(asset=bytes(32), size=1, data=b"x"), "does not have that hash"),
            ("control", dict(job=job, action=5, value=101), "a priority is from 0 to 100"),
            ("control", dict(job=job, action=99), "no such action"),
            ("control", dict(job=2 ** 64 - 1), "there is no job"),
            ("open_frame", dict(job=job, frame=1), "no such frame"),
            ("preview", dict(job=job, frame=1), "no such frame"),
            ("replace_key", dict(role=1), "no such key"),
            ("from_a_later_release", {}, "too old")]:
        assert cause in peer.ask(kind, "failure", **fields)["text"]
    assert len(farm.status()["jobs"]) == 1


def test_names_stay_text(farm, rolling_ball):
    name = "x'); DROP TABLE jobs; -- \"%s%n\" <b>é"
    job = farm.submit(rolling_ball, *SMALL, "--name", name)
    worker = FakeWorker(farm, name + "\x1b[2J\nforged")
    worker.release(worker.next_lease(), BAD_INPUT, "\x1b]0;title\x07" + name)
    farm.wait(job, status=1)
    farm.run("drain", name + "?[2J?forged")
    log = farm.coordinator.log
    farm.coordinator.crash()
    farm.start_coordinator()
    worker.join()
    [listed] = wait_until(lambda: farm.status()["workers"])
    assert (listed["name"], listed["state"]) == (name + "?[2J?forged", "drained")
    assert farm.status(job)["name"] == name and name in farm.status(job)["reason"]
    for text in log, farm.run("status").stdout, farm.run("logs", job).stdout:
        assert "DROP TABLE" in text and "\x1b" not in text and "\nforged" not in text


def test_the_manual_has_every_message_and_field():
    table = (ROOT / "common/net/messages.h").read_text()
    names = re.findall(r"^ +M\(\w+, +(\w+),", table, re.M) + re.findall(r" [FL]\(\w+, (\w+)\)", table)
    manual = (ROOT / "docs/protocol.md").read_text().split("## Status objects")[0]
    documented = set(re.findall(r"`(\w+)`", manual))
    assert len(names) > 100 and set(names) - documented == set()
