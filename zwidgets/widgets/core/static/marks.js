// Marks over a panel, as SVG in CSS pixels. `scale` converts from and to the panel's own units.
// canvas.py joins marks.js, chart.js, image.js, panel.js and canvas.js into one module.

function html(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function svg(tag, attributes, parent, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function tint(color) {
  return color === "ink" ? "--tint: var(--zw-ink)" : `--tint: ${color}`;
}

function pathThrough(points) {
  return points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
}

function scaledPath(points, scale) {
  return pathThrough(points.map(([x, y]) => [scale.x(x), scale.y(y)]));
}

// A dark halo keeps a line visible on any picture.
function haloed(tag, shape, group) {
  svg(tag, { ...shape, class: "zw-halo" }, group);
  svg(tag, { ...shape, class: "zw-line" }, group);
}

function knob(cx, cy, grip, group) {
  svg("circle", { cx, cy, r: "0.45em", class: "zw-knob" }, group);
  svg("circle", { cx, cy, r: "1.2em", class: "zw-area", "data-grip": grip }, group);
}

const MARKS = {
  Ring(mark, group, scale) {
    const [cx, cy] = [scale.x(mark.x), scale.y(mark.y)];
    const r = scale.x(mark.x + mark.radius) - cx;
    haloed("circle", { cx, cy, r }, group);
    if (!mark.drag) return;
    svg("circle", { cx, cy, r, class: "zw-area", "data-grip": "move" }, group);
    svg("circle", { cx, cy, r, class: "zw-edge", "data-grip": "resize" }, group);
    // The knob takes the side of the rim that faces the middle, so it stays in view.
    const side = (center, size) => (center > size / 2 + 1 ? -r : r) * Math.SQRT1_2;
    knob(cx + side(cx, scale.width), cy + side(cy, scale.height), "resize", group);
  },

  Diameter(mark, group, scale) {
    const [cx, cy] = [scale.x(mark.x), scale.y(mark.y)];
    const r = scale.x(mark.x + mark.radius) - cx;
    const angle = (mark.degrees * Math.PI) / 180;
    const at = (reach) => [cx + reach * Math.cos(angle), cy - reach * Math.sin(angle)];
    const d = pathThrough([at(-r), at(r)]);
    haloed("path", { d }, group);
    if (mark.action) svg("path", { d, class: "zw-edge" }, group);
    if (mark.drag) {
      svg("path", { d, class: "zw-edge", "data-grip": "turn" }, group);
      for (const reach of [-0.85 * r, 0.85 * r]) knob(...at(reach), "turn", group);
    }
    if (mark.label) {
      const [x, y] = at(0.7 * r);
      svg("circle", { cx: x, cy: y, r: "0.75em", class: "zw-badge" }, group);
      svg("text", { x, y, class: "zw-badge-text" }, group, mark.label);
    }
  },

  Dot(mark, group, scale) {
    const [cx, cy] = [scale.x(mark.x), scale.y(mark.y)];
    if (!(cy >= scale.top - 1 && cy <= scale.bottom + 1)) return;
    svg("circle", { cx, cy, r: "0.38em", class: "zw-dot" }, group);
    if (mark.action) svg("circle", { cx, cy, r: "1em", class: "zw-area" }, group);
  },

  Rule(mark, group, scale) {
    const x = scale.x(mark.x);
    svg("path", { d: `M${x} ${scale.top}V${scale.bottom}`, class: "zw-rule" }, group);
    const left = x > 0.75 * scale.width;
    const place = { x: x + (left ? -5 : 5), y: scale.top, "text-anchor": left ? "end" : "start" };
    if (mark.label) svg("text", { ...place, dy: "1em", class: "zw-tag" }, group, mark.label);
  },

  Strokes(mark, group, scale) {
    const d = mark.lines.map((line) => scaledPath(line, scale)).join("");
    svg("path", { d, class: "zw-strokes", "stroke-width": mark.width }, group);
  },

  Outline(mark, group, scale) {
    const d = mark.lines.map((line) => `${scaledPath(line, scale)}Z`).join("");
    group.classList.toggle("zw-broken", mark.dashed);
    if (mark.hint) svg("title", {}, group, mark.hint);
    if (mark.hint || mark.action) svg("path", { d, class: "zw-inside" }, group);
    haloed("path", { d: d + scaledPath(mark.axis, scale) }, group);
    const [x, y] = [scale.x(mark.place[0]), scale.y(mark.place[1])];
    if (mark.label) svg("text", { x, y, class: "zw-number" }, group, mark.label);
  },

  Paint(mark, group, scale) {
    const d = scaledPath([mark.points[0], ...mark.points], scale); // a single point shows too
    const width = 2 * (scale.x(mark.radius) - scale.x(0));
    svg("path", { d, class: "zw-paint", "stroke-width": width }, group);
  },
};

function drawMarks(marks, layer, scale) {
  layer.replaceChildren();
  marks.forEach((mark, index) => {
    const group = svg("g", { style: tint(mark.color), "data-mark": index }, layer);
    group.classList.add(`zw-${mark.kind.toLowerCase()}-mark`);
    if (mark.action) group.dataset.action = mark.action;
    MARKS[mark.kind](mark, group, scale);
  });
}

// The mark after its `grip` was dragged from one point to another.
function draggedMark(mark, grip, from, to) {
  if (grip === "move") return { ...mark, x: mark.x + to.x - from.x, y: mark.y + to.y - from.y };
  const reach = (point) => Math.hypot(point.x - mark.x, point.y - mark.y);
  if (grip === "resize") {
    return { ...mark, radius: Math.max(1, mark.radius + reach(to) - reach(from)) };
  }
  const degrees = (Math.atan2(mark.y - to.y, to.x - mark.x) * 180) / Math.PI;
  return { ...mark, degrees: (degrees + 360) % 180 };
}

// The mark after a key press: arrows move a ring, + and - resize it.
function nudged(ring, event) {
  const step = ring.radius * (event.shiftKey && event.key.startsWith("Arrow") ? 0.1 : 0.02);
  const change = {
    ArrowLeft: { x: ring.x - step },
    ArrowRight: { x: ring.x + step },
    ArrowUp: { y: ring.y - step },
    ArrowDown: { y: ring.y + step },
    "+": { radius: ring.radius + step },
    "=": { radius: ring.radius + step },
    "-": { radius: ring.radius - step },
  }[event.key];
  return change && { ...ring, ...change };
}
