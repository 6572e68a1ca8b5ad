"""Fixtures for tests of the real binary. support/farm.py describes what they give."""

import contextlib
import os

import pytest

# Else each start of NumPy, here or in Blender, begins threads that spin while they wait for work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest.register_assert_rewrite("support")

from support import workload  # noqa: E402
from support.farm import BUILD, Farm, Sheaf  # noqa: E402

# The longest modules begin first, so that the processes end together. Only one of these needs the kernels of
# shader graphs at its start, so those are compiled once, and not by several processes side by side.
FIRST = ["test_blend_export", "test_blend_lights", "test_blend_projects", "test_blend_optics",
         "test_render_paths", "test_deploy", "test_worker_faults"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: FIRST.index(item.path.stem) if item.path.stem in FIRST else len(FIRST))


@pytest.fixture(scope="session")
def shared_cache():
    """Compiled kernels. They are named by their source, so they also serve the next run of the tests."""
    folder = BUILD / "test-cache"
    (folder / "programs").mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def sheaf(tmp_path_factory, shared_cache):
    """The command line, with no farm."""
    with contextlib.closing(Sheaf(tmp_path_factory.mktemp("home"), shared_cache)) as user:
        yield user


@pytest.fixture
def farm(tmp_path_factory, shared_cache):
    """A farm in which nothing has been started."""
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as new_farm:
        yield new_farm


@pytest.fixture(scope="module")
def module_sheaf(tmp_path_factory, shared_cache):
    """As `sheaf`, for fixtures that a module's tests share."""
    with contextlib.closing(Sheaf(tmp_path_factory.mktemp("home"), shared_cache)) as user:
        yield user


@pytest.fixture(scope="module")
def running_farm(tmp_path_factory, shared_cache):
    """A coordinator and one worker, shared by the tests of a module."""
    with contextlib.closing(Farm(tmp_path_factory.mktemp("home"), shared_cache)) as shared_farm:
        shared_farm.start_coordinator()
        shared_farm.start_worker()
        yield shared_farm


@pytest.fixture(scope="session")
def rolling_ball(tmp_path_factory):
    return workload.save_scene(tmp_path_factory.mktemp("scene") / "ball.gltf")


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, shared_cache, rolling_ball):
    """The pixels that `sheaf render` gives for the rolling ball with workload.SETTINGS."""
    with contextlib.closing(Sheaf(tmp_path_factory.mktemp("home"), shared_cache)) as user:
        pixels = user.render(rolling_ball, *workload.SETTINGS)
    assert pixels[..., :3].std() > 0.05
    return pixels
