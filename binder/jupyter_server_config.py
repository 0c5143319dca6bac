"""Every open notebook costs a kernel's memory, and Binder has little. End those that are left."""

from typing import Any


def set_xsrf_cookie(req: Any, **_: object) -> None:
    """A Voila page needs this cookie to end its kernel when its tab closes."""
    req.xsrf_token  # noqa: B018 - reading it sets the cookie


c = get_config()  # noqa: F821
c.VoilaConfiguration.prelaunch_hook = set_xsrf_cookie
# For pages that vanish without notice. A kernel with an open page is never culled.
c.MappingKernelManager.cull_idle_timeout = 300
c.MappingKernelManager.cull_interval = 60
