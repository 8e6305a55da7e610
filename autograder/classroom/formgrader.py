"""nbgrader's Formgrader, served for one class."""

import os
import secrets
import tempfile
from collections.abc import Callable

from autograder.classroom.folder import ClassFolder

_PAGE = "/formgrader/gradebook"


def serve_formgrader(
    folder: ClassFolder, open_browser: bool, port: int | None, announce: Callable[[str], None]
) -> None:
    """Serve until Ctrl+C. `announce` is given the address."""
    token, before = secrets.token_hex(24), os.getcwd()
    with tempfile.TemporaryDirectory() as settings:
        # The instructor's own Jupyter settings could open the server to the network or turn its token off.
        os.environ["JUPYTER_CONFIG_DIR"] = settings
        os.chdir(folder.root)  # Formgrader finds nbgrader_config.py here.
        from jupyter_server.serverapp import ServerApp

        server = ServerApp.instance()
        server.initialize(
            [
                "--ServerApp.ip=127.0.0.1",
                f"--ServerApp.root_dir={folder.root}",
                f"--ServerApp.open_browser={open_browser}",
                f"--ServerApp.default_url={_PAGE}",
                f"--IdentityProvider.token={token}",
                "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=True",
                "--ServerApp.allow_root=True",
                "--ServerApp.answer_yes=True",
                "--ServerApp.log_level=ERROR",
                *([f"--ServerApp.port={port}", "--ServerApp.port_retries=0"] if port else []),
            ],
            find_extensions=False,
        )
        server.io_loop.add_callback(lambda: announce(f"http://127.0.0.1:{server.port}{_PAGE}?token={token}"))
        try:
            server.start()
        finally:
            os.chdir(before)
