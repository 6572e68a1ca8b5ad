"""How soon the dashboard shows a first picture, and what ten open pages cost a farm of one CPU worker.

The first figure is taken in headless Chromium. For the second, threads make the requests that pages make: ten
browsers on the farm's own cores would be measured instead of the dashboard.
"""

import contextlib
import http.client
import json
import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "farm"))

from support.dashboard import EXAMPLE, Dashboard, open_browser  # noqa: E402
from support.farm import BUILD, Farm, wait_until  # noqa: E402

PAGES, ROUNDS, SECONDS = 10, 3, 10
ENDLESS = ["--samples", 100000]


def first_picture(farm, browser):
    time.sleep(3)  # for the browser to finish starting, and the worker to drop the last job
    start = time.monotonic()
    job = farm.submit(EXAMPLE, *ENDLESS)
    while not browser.execute_script("const it = document.querySelector('#picture');"
                                     "return it.dataset.job == arguments[0] && it.naturalWidth", job):
        time.sleep(0.05)
    seconds = time.monotonic() - start
    farm.run("cancel", job)
    return seconds


def act_as_page(dashboard, job, delay, stop, pictures):
    """A browser keeps its connection, and loads once the picture that the stage and the thumbnail share."""
    def get(path):
        connection.request("GET", f"/api/v1/{path}", headers={"Authorization": f"Bearer {dashboard.token}"})
        with connection.getresponse() as response:
            assert response.status == 200
            return response.read()

    shown = None
    with contextlib.closing(http.client.HTTPConnection(dashboard.address)) as connection:
        while not stop.wait(delay):
            delay = 1
            get("status")
            progress = json.loads(get(f"jobs/{job}"))["progress"]
            if progress != shown:
                pictures.add(get(f"jobs/{job}/picture?side=800"))
            shown = progress


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch(farm, worker, dashboard, job, pages):
    """The cores that the coordinator and the worker use, and the new pictures a second on one page."""
    stop = threading.Event()
    pictures = [set() for _ in range(PAGES)]
    threads = [threading.Thread(target=act_as_page, args=(dashboard, job, i / pages, stop, pictures[i]))
               for i in range(pages)]
    for thread in threads:
        thread.start()
    before = cpu_seconds(farm.coordinator), cpu_seconds(worker)
    time.sleep(SECONDS)
    after = cpu_seconds(farm.coordinator), cpu_seconds(worker)
    stop.set()
    for thread in threads:
        thread.join()
    totals = [end - start for start, end in zip(before, after)] + [statistics.mean(map(len, pictures))]
    return [total / SECONDS for total in totals]


def measure(farm):
    dashboard = Dashboard(farm)
    worker = farm.start_worker()
    farm.submit(EXAMPLE, "--samples", 2, "--wait")
    with open_browser() as browser:
        browser.get(dashboard.url)
        times = [first_picture(farm, browser) for _ in range(5)]
    print(f"submit to first picture: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")

    job = farm.submit(EXAMPLE, *ENDLESS)
    wait_until(lambda: farm.status(job)["progress"] > 0)
    runs = [(pages, watch(farm, worker, dashboard, job, pages)) for pages in (0, PAGES) * ROUNDS]
    for wanted in (0, PAGES):
        coordinator, rendering, pictures = (
            statistics.median(figures[i] for pages, figures in runs if pages == wanted) for i in range(3))
        print(f"{wanted:2} pages: coordinator {coordinator:.3f} cores, worker {rendering:.3f}, "
              f"{pictures:.2f} new pictures a second")


if __name__ == "__main__":
    (BUILD / "test-cache/programs").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        with contextlib.closing(Farm(Path(home), BUILD / "test-cache")) as new_farm:
            measure(new_farm)
