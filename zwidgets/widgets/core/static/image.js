// Pictures arrive as one byte a pixel, looked up in a palette, or as three for colour.

const MISSING = 255;

function bytesOf(view) {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

class ImagePlot {
  constructor(stage, footer) {
    this.canvas = html("canvas", "zw-plot", stage);
    this.bar = html("div", "zw-bar", footer);
    [this.low, this.ramp, this.high] = ["", "zw-ramp", ""].map((c) => html("span", c, this.bar));
  }

  // Returns the scale. Pixels are painted again only when they differ.
  draw(settings, data, { width, height, palettes, dark }) {
    const { rows, columns, bar } = settings;
    const palette = (dark && palettes[`${settings.palette}-dark`]) || palettes[settings.palette];
    const resized = this.canvas.width !== columns || this.canvas.height !== rows;
    if (resized) Object.assign(this.canvas, { width: columns, height: rows });
    if (resized || data !== this.data || palette !== this.palette) this.paint(data, palette);
    if (palette !== this.palette) this.ramp.style.background = gradient(bytesOf(palette));
    [this.data, this.palette] = [data, palette];
    // Show large pixels as squares, and smooth a slight enlargement.
    this.canvas.style.imageRendering = width / columns >= 2.5 ? "pixelated" : "auto";
    this.bar.hidden = !bar;
    setText(this.low, bar?.[0] ?? "");
    setText(this.high, bar?.[1] ?? "");
    return {
      width, height, top: 0, bottom: height,
      x: (x) => ((x + 0.5) * width) / columns,
      y: (y) => ((y + 0.5) * height) / rows,
      point: (x, y) => ({ x: (x * columns) / width - 0.5, y: (y * rows) / height - 0.5 }),
    };
  }

  paint(data, palette) {
    const levels = bytesOf(data);
    const image = new ImageData(this.canvas.width, this.canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    if (levels.length === pixels.length) {
      const colors = new Uint32Array(bytesOf(palette).slice().buffer);
      for (let i = 0; i < pixels.length; i++) pixels[i] = colors[levels[i]];
    } else {
      const out = image.data;
      for (let i = 0, j = 0; i < levels.length; i += 3, j += 4) {
        for (let c = 0; c < 3; c++) out[j + c] = levels[i + c] + (levels[i + c] >> 7);
        out[j + 3] = Math.max(levels[i], levels[i + 1], levels[i + 2]) === MISSING ? 0 : 255;
      }
    }
    this.canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  }
}

function gradient(colors) {
  const stops = Array.from({ length: 17 }, (_, i) => 4 * Math.round((i * (MISSING - 1)) / 16));
  return `linear-gradient(to right, ${stops.map((at) => `rgb(${colors.slice(at, at + 3)})`)})`;
}
