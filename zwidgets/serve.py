"""The dashboard's server: Voila on this machine only, over a private folder."""

import errno
import logging
import os
import re
import shutil
import socket
import tempfile
import webbrowser
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

ADDRESS = "127.0.0.1"
DEFAULT_PORT = 8866
IMAGE_VARIABLE = "ZWIDGETS_IMAGE"  # read by the dashboard's notebook

_CHECK_SECONDS = 3
# A kernel with no page ends after this many checks: once its page has left, or if none ever came.
_CHECKS_AFTER, _CHECKS_BEFORE = 5, 300
_REMOTE_STYLES = re.compile(r'<link rel="stylesheet" href="https://[^>]*>')


def notebooks_folder() -> Path:
    """The notebooks: inside the package when it came as a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    carried = package / "notebooks"
    return carried if carried.is_dir() else package.parent / "notebooks"


class OwnKernel(KernelSpecManager):
    """Sees no installed kernels, so that "python3" is this interpreter, which has the package."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class _Kernels(AsyncMappingKernelManager):
    """Shuts down a kernel whose page has disconnected without ending it.

    Culling by idle time would also end a preheated kernel that is waiting for its page.
    """

    def __init__(self, **options: Any) -> None:
        self._pages: Counter[str] = Counter()
        self._checks_alone: Counter[str] = Counter()
        super().__init__(**options)

    def notify_connect(self, kernel_id: str) -> None:
        super().notify_connect(kernel_id)
        self._pages[kernel_id] += 1
        self._checks_alone[kernel_id] = 0

    def notify_disconnect(self, kernel_id: str) -> None:
        super().notify_disconnect(kernel_id)
        self._pages[kernel_id] -= 1

    async def shutdown_all(self, now: bool = False) -> None:  # type: ignore[override]
        # Kill them: on a graceful shutdown, a kernel still running the notebook prints a traceback.
        await super().shutdown_all(now=True)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if self._pages[kernel_id] > 0 or kernel_id not in self:
            return
        self._checks_alone[kernel_id] += 1
        allowed = _CHECKS_AFTER if kernel_id in self._pages else _CHECKS_BEFORE
        if self._checks_alone[kernel_id] == allowed:
            await self.shutdown_kernel(kernel_id)


class _Page(TornadoVoilaHandler):
    async def get_generator(self, path: str | None = None) -> AsyncIterator[str]:
        self.xsrf_token  # noqa: B018 - sets the cookie with which a closing tab ends its kernel
        async for html in super().get_generator(path):
            # The page needs nothing from the internet, and should not wait for it.
            yield _REMOTE_STYLES.sub("", html)


class _Server(Voila):
    def init_handlers(self) -> list[tuple[Any, ...]]:
        return [
            (route, _Page if handler is TornadoVoilaHandler else handler, *options)
            for route, handler, *options in super().init_handlers()
        ]

    def listen(self) -> None:
        HTTPServer(self.app).add_socket(self.socket)
        print(f"The dashboard is at {self.connection_url}\nPress Ctrl-C to stop it.", flush=True)
        self.ioloop = IOLoop.current()
        if self.open_browser:
            self.ioloop.run_in_executor(None, webbrowser.open, self.connection_url)
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()


def serve_dashboard(
    image: Path | None = None, *, port: int | None = None, open_browser: bool = True
) -> None:
    """Serve the dashboard on localhost until the process is interrupted.

    Parameters
    ----------
    image
        The picture that each page opens with. Default: a sample.
    port
        0 takes any free one. Default: 8866, or any free one if that is taken.
    open_browser
        Whether to open the page in the default browser.
    """
    listener = _listen(port)
    listener.setblocking(False)
    # Hide Tornado's warning about Jupyter's own ping settings.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    if image is not None:
        os.environ[IMAGE_VARIABLE] = str(image.absolute())
    with listener, tempfile.TemporaryDirectory(prefix="zwidgets-") as folder:
        notebook = shutil.copy(notebooks_folder() / "dashboard.ipynb", folder)
        os.environ["TMPDIR"] = folder  # so that a killed kernel's uploads are deleted too
        config = Config(
            VoilaConfiguration={
                "preheat_kernel": True,
                "default_pool_size": 1,
                "file_allowlist": [],
                "kernel_spec_manager_class": OwnKernel,
                "multi_kernel_manager_class": _Kernels,
            },
            KernelManager={"transport_encryption": "auto"},
            MappingKernelManager={"cull_idle_timeout": 1, "cull_interval": _CHECK_SECONDS},
        )
        server = _Server(
            config=config,
            config_file_paths=[folder],
            ip=ADDRESS,
            port=listener.getsockname()[1],
            open_browser=open_browser,
            log_level=logging.ERROR,
            # Refuses other host names, by which a web page elsewhere could reach this port.
            tornado_settings={"allow_remote_access": False},
        )
        server.socket = listener
        server.initialize([str(notebook)])
        server.start()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((ADDRESS, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((ADDRESS, 0))
        reason = os.strerror(error.errno or 0)
        raise OSError(f"cannot use port {port}: {reason}; choose another with --port") from None
