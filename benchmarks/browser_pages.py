"""The pages that the browser suite compares. Each has a slider labelled "Order"."""

import anywidget
import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw

IMAGE = zw.samples.camera(256)


def ours():
    return zw.explore(IMAGE)


def large():
    return zw.explore(zw.samples.load("butterfly", 512, color=True))


def volume():
    return zw.widgets.VolumeExplorer(zw.samples.bee(128, normal=(1, 2, 3)))


class _BareCanvas(anywidget.AnyWidget):
    _esm = """export default { render({ model, el }) {
      const canvas = el.appendChild(document.createElement("canvas"));
      Object.assign(canvas, { width: 768, height: 256 });
      canvas.style.width = "1130px"; // as large as the explorer's three pictures
      let serial = 0;
      function paint() {
        const levels = model.get("levels"), image = new ImageData(768, 256);
        const pixels = new Uint32Array(image.data.buffer);
        for (let i = 0; i < pixels.length; i++) {
          pixels[i] = 0xff000000 + 0x10101 * levels.getUint8(i);
        }
        canvas.getContext("2d").putImageData(image, 0, 0);
        canvas.dataset.frame = ++serial;
      }
      model.on("change:levels", paint);
      paint();
    } }"""
    levels = traitlets.Bytes().tag(sync=True)


def idle():
    """The floor: three stored pictures on a canvas, with nothing to compute, scale or plot."""
    stored = [np.uint8(255 * np.tile(picture, 3)).tobytes() for picture in (IMAGE, 1 - IMAGE)]
    slider, canvas = ipw.IntSlider(30, description="Order"), _BareCanvas(levels=stored[0])
    slider.observe(
        lambda _: canvas.set_trait("levels", stored[canvas.levels is stored[0]]), "value"
    )
    return ipw.VBox([slider, canvas])


def interact():
    """The same panels by pyplot, from the same kernels, with as much computed beforehand."""
    import matplotlib.pyplot as plt

    from zwidgets.moments.families import FAMILIES
    from zwidgets.widgets.explorers.pyramid import PyramidView

    moments = zw.zernike_moments(IMAGE, 100)
    errors, pyramid = np.sqrt(moments.errors(IMAGE)), PyramidView(moments, FAMILIES["zernike"])

    def draw(order):
        rebuilt = moments.reconstruct(order)
        axes = plt.figure(figsize=(11, 6)).subplot_mosaic("aabbcc;dddeee")
        axes["a"].imshow(IMAGE, cmap="gray")
        axes["b"].imshow(rebuilt, cmap="gray", vmin=0, vmax=1)
        plt.colorbar(axes["c"].imshow(IMAGE - rebuilt, cmap="RdBu_r", vmin=-0.25, vmax=0.25))
        axes["d"].semilogy(errors)
        axes["d"].axvline(order)
        axes["e"].imshow(pyramid.levels[pyramid.window(order)], aspect="auto")
        for name in "abce":
            axes[name].set_axis_off()
        plt.show()

    return ipw.interactive(draw, order=ipw.IntSlider(30, description="Order"))
