"""Reading a notebook's page under Voila, for the tests and for the check of binder/."""

import re
from contextlib import contextmanager

PATIENCE = 240_000  # ms: a page may have to wait for Numba
TROUBLE = (
    ".jp-mod-error, [data-mime-type='application/vnd.jupyter.stderr'], "
    ".jupyter-widgets-error-widget, mjx-merror, .zw-error:not(:empty)"
)


@contextmanager
def rendered(browser, url, explorers):
    """The page, once its cells have run and its `explorers` are drawn. It must show no trouble."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    try:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        # Voila's icon fonts. `page.route` would also lose the request that ends the kernel.
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.setBlockedURLs", {"urls": ["https://*"]})
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        page.locator("#rendered_cells h1").wait_for()
        drawn = page.locator('.zw-canvas[aria-busy="false"]:not([data-frame="0"])')
        if explorers:
            drawn.nth(explorers - 1).or_(page.locator(TROUBLE)).first.wait_for()
        yield page
        assert page.locator(TROUBLE).all_inner_texts() == []
        assert errors == []
    finally:
        page.goto("about:blank")  # leaving the page ends its kernel
        page.context.close()


def count_explorers(notebook):
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return len(re.findall(r"zw\.widgets\.\w+Explorer\(", code))
