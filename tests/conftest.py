import os
import shutil

import pytest
from filelock import FileLock

from tests.making import LESSON, heldout


@pytest.fixture(scope="session")
def new_class(tmp_path_factory):
    """Copies a class that has one lesson. The class is made once, whichever process asks first."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def copy(to, lesson=LESSON):
        template = shared / f"class-{lesson}"
        with FileLock(f"{template}.lock"):
            if not template.exists():
                (template / "keys").mkdir(parents=True)
                (template / "keys" / "seed").write_text("271828182845904523536")
                heldout("init", template, "--lesson", lesson, "--timezone", "Asia/Tokyo")
        return shutil.copytree(template, to)

    return copy


@pytest.fixture
def root(new_class, tmp_path):
    return new_class(tmp_path / "class")


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"
