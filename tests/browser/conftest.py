"""One JupyterLab and one Chromium for all the browser tests. Mark each test `browser`."""

import os

import pytest

from tests.browser.driver import CHROMIUM, running_lab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    if CHROMIUM is None:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("Chromium is not on PATH, so the browser tests cannot run.")
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
