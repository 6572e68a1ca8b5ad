"""The dashboard's routes and who may use them."""

import http.client
import resource
import socket

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.dashboard import EXAMPLE, HOSTILE_NAME, Dashboard
from support.farm import free_port, read_image, wait_until
from support.wire import FakeWorker, Peer, expected_frame


@pytest.fixture
def dashboard(farm):
    return Dashboard(farm)


def test_all_but_health_needs_the_token(farm, dashboard):
    job = farm.submit(EXAMPLE)
    assert dashboard.request("/healthz", token=None) == (200, b"ok\n")
    for token in (None, "0" * 64, dashboard.token[:-1]):
        for path in ("/", "/metrics", "/nothing", "/api/v1/status", f"/api/v1/jobs/{job}/picture"):
            assert dashboard.request(path, token=token)[0] == 401
        assert dashboard.request(f"/api/v1/jobs/{job}/cancel", "POST", token=token)[0] == 401
    assert farm.status(job)["state"] == "queued"
    assert dashboard.token not in farm.coordinator.log


def test_a_link_or_a_form_changes_nothing_even_with_the_token(farm, dashboard):
    job = farm.submit(EXAMPLE)
    path = f"/api/v1/jobs/{job}/cancel?token={dashboard.token}"
    assert dashboard.request(path, "GET", token=None)[0] == 405
    assert dashboard.request(path, "POST", token=None)[0] == 401
    assert farm.status(job)["state"] == "queued"


def test_the_token_outlasts_a_restart_but_not_its_key(farm, dashboard):
    farm.coordinator.stop()
    restarted = Dashboard(farm)
    assert restarted.token == dashboard.token
    assert restarted.request("/")[0] == 200
    farm.run("rekey", "admin")
    assert restarted.request("/")[0] == 401
    assert restarted.request("/", token=farm.run("dashboard", "--token").stdout.strip())[0] == 200


def test_the_token_works_after_the_admin_key_was_moved_away(farm, dashboard):
    farm.admin_key.rename(farm.folder / "mine.key")
    assert dashboard.request("/api/v1/status")[0] == 200


def test_a_probe_is_answered_when_no_file_descriptor_is_left(farm, dashboard):
    probe = http.client.HTTPConnection(dashboard.address)
    probe.request("GET", "/")  # refused, so that no answer is cached
    probe.getresponse().read()
    limits = resource.prlimit(farm.coordinator.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(farm.coordinator.pid, resource.RLIMIT_NOFILE, (8, limits[1]))
    probe.request("GET", "/healthz")
    assert probe.getresponse().read() == b"ok\n"


def test_jobs_are_controlled(farm, dashboard):
    job = farm.submit(EXAMPLE)
    for action, state in [("pause", "paused"), ("resume", "queued"), ("cancel", "cancelled"),
                          ("retry", "queued")]:
        dashboard.json("status")
        assert dashboard.json(f"jobs/{job}/{action}", "POST")["state"] == state
        assert dashboard.json("status")["jobs"][0]["state"] == farm.status(job)["state"] == state
    assert dashboard.json(f"jobs/{job}/priority?value=0", "POST")["priority"] == 0
    assert dashboard.json(f"jobs/{job}/logs")


def test_bad_requests_say_what_is_wrong(farm, dashboard):
    job = farm.submit(EXAMPLE)
    for query in ("", "?value=", "?value=101", "?value=-1", "?value=7x", "?value=4294967297"):
        assert "0 to 100" in dashboard.json(f"jobs/{job}/priority{query}", "POST", status=400)["error"]
    assert "side" in dashboard.json(f"jobs/{job}/picture?side=99999", status=400)["error"]
    for path in ("jobs/0", "jobs/99", "jobs/" + "9" * 30, f"jobs/{job}x", f"jobs/{job}//metrics", "jobs/",
                 f"jobs/{job}/picture", f"jobs/{job}/picture?frame=5", "%ff"):
        assert dashboard.json(path, status=404)["error"]
    dashboard.json("jobs/99/pause", "POST", status=404)
    dashboard.json(f"jobs/{job}/cancel", "POST")
    dashboard.json(f"jobs/{job}/pause", "POST", status=409)
    assert dashboard.request("/api/v1/status", "POST", body=b"{}")[0] == 400
    assert farm.status(job)["priority"] == 50


def test_pictures_and_metrics_of_a_finished_job(farm, dashboard, rolling_ball):
    farm.start_worker(name=HOSTILE_NAME)
    job = farm.submit(rolling_ball, "--size", "128x72", "--samples", 4, "--name", HOSTILE_NAME,
                      "-o", "frame.png")
    status, jpeg = dashboard.request(f"/api/v1/jobs/{job}/picture?frame=0&side=64")
    (farm.folder / "preview.jpg").write_bytes(jpeg)
    preview, frame = read_image(farm.folder / "preview.jpg"), read_image(farm.folder / "frame.png")
    assert status == 200 and preview.shape == (36, 64, 3)
    assert preview.mean(axis=(0, 1)) == pytest.approx(frame.mean(axis=(0, 1)), abs=0.04)

    families = text_string_to_metric_families(dashboard.request("/metrics")[1].decode())
    samples = {sample.name: sample for family in families for sample in family.samples}
    assert samples["sheaf_frames_total"].value == samples["sheaf_job_progress_ratio"].value == 1
    assert samples["sheaf_paths_total"].value >= 128 * 72 * 4
    assert samples["sheaf_job_progress_ratio"].labels == {"id": job, "name": HOSTILE_NAME}
    assert samples["sheaf_device_paths_total"].labels["worker"] == HOSTILE_NAME


def area_weights(wide, narrow):
    """Each source pixel's share in each pixel of a shrunk row."""
    edges = np.linspace(0, wide, narrow + 1)[:, None]
    return np.diff(np.clip(edges - np.arange(wide), 0, 1), axis=0) * narrow / wide


def test_a_preview_is_the_mean_over_each_pixels_area_as_the_frame_grows(farm, rolling_ball):
    def check(frame, width, height):
        picture = viewer.ask("preview", "picture", job=int(job), frame=0, side=width)
        pixels = np.frombuffer(picture["pixels"], np.float32).reshape(height, width, 4)
        shrunk = area_weights(48, height) @ frame[..., :4].transpose(2, 0, 1) @ area_weights(64, width).T
        np.testing.assert_allclose(pixels, shrunk.transpose(1, 2, 0), atol=1e-5)

    farm.start_coordinator()
    worker, viewer = FakeWorker(farm, channels=10), Peer(farm, farm.admin_key)
    job = farm.submit(rolling_ball, "--size", "64x48", "--samples", 96, "--aov", "albedo,normal")
    first_pass, stored = expected_frame(64, 48, (0, 16), channels=10), np.zeros((6, 8))
    while (lease := worker.next_lease())["first_sample"] == 0:
        worker.store(lease)
        stored.flat[lease["first_block"]:lease["first_block"] + lease["block_count"]] = 1
        check(first_pass * np.kron(stored, np.ones((8, 8)))[..., None], 36, 27)
    assert len(worker.answered) > 2 and stored.all()
    check(first_pass, 20, 15)
    worker.finish(job)
    check(expected_frame(64, 48, (0, 16, 96), channels=10), 36, 27)


def test_workers_of_one_name_give_no_series_twice(farm, dashboard):
    workers = [FakeWorker(farm, name) for name in ("twin", "other", "twin")]
    wait_until(lambda: len(farm.status()["workers"]) == len(workers))
    families = text_string_to_metric_families(dashboard.request("/metrics")[1].decode())
    series = [(sample.labels["worker"], sample.labels["device"])
              for family in families for sample in family.samples if sample.name == "sheaf_device_busy_ratio"]
    assert sorted(series) == [("other", "0"), ("twin", "0"), ("twin", "1")]


def test_a_taken_port_is_named(farm):
    with socket.create_server(("127.0.0.1", free_port())) as taken:
        address = "%s:%d" % taken.getsockname()
        coordinator = farm.start_coordinator(http=address, wait=False)
        wait_until(lambda: coordinator.poll())
    assert address in coordinator.log and "in use" in coordinator.log
