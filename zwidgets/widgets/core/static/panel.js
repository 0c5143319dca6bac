// One panel: its title, plot and marks, and the pointer and keys on it.

// Buttons are reused, so that the one with the keyboard's focus keeps it. A panel may show another
// object by the second click of a double click, so that one counts only if the buttons `repeat`.
function showActions(parent, actions, post, repeat = false) {
  while (parent.children.length > actions.length) parent.lastChild.remove();
  actions.forEach(([action, label], index) => {
    const button = parent.children[index] ?? html("button", "zw-button", parent);
    setText(button, label);
    button.onclick = ({ detail }) => {
      if (repeat || detail < 2) post({ kind: "action", action, done: true });
    };
  });
}

// Remarks come and go during a drag. If that moved the panels, it would bend a stroke.
function holdInPlace(panel) {
  const summary = panel.closest(".zw-canvas").querySelector(".zw-summary");
  summary.style.height = getComputedStyle(summary).height;
  summary.style.overflow = "clip";
  return () => summary.removeAttribute("style");
}

class PanelView {
  constructor(name, kind, post) {
    this.kind = kind;
    // A drag's events name the subject that the panel showed when the drag began.
    const subject = () => (this.drag ?? this.settings).subject;
    this.post = (event) => post({ done: true, ...event, panel: name, subject: subject() });
    this.root = Object.assign(document.createElement("figure"), { className: "zw-panel" });
    Object.assign(this.root.dataset, { panel: name, kind });
    const body = html("div", "zw-body", this.root);
    this.title = html("figcaption", "zw-title", body);
    this.window = html("div", "zw-window", body);
    this.stage = html("div", "zw-stage", this.window);
    const footer = html("div", "zw-footer", body);
    this.plot = new (kind === "image" ? ImagePlot : ChartPlot)(this.stage, footer);
    const overlay = svg("svg", { class: "zw-marks", "aria-hidden": true }, this.stage);
    this.marks = svg("g", {}, overlay);
    this.trail = svg("path", { class: "zw-trail" }, overlay);
    this.tip = html("div", "zw-tip", this.stage);
    this.caption = html("div", "zw-caption", footer);
    this.actions = html("div", "zw-actions", footer);

    this.stage.onpointerdown = (event) => this.press(event);
    this.stage.onpointermove = (event) => this.move(event);
    this.stage.onpointerup = this.stage.onpointercancel = (event) => this.release(event);
    this.stage.onpointerleave = () => this.hover(null);
    this.stage.onkeydown = (event) => this.key(event);
    this.sizes = new ResizeObserver(([{ contentRect }]) => {
      const font = parseFloat(getComputedStyle(this.stage).fontSize);
      this.size = { width: contentRect.width, height: contentRect.height, font };
      this.draw();
    });
    this.sizes.observe(this.stage);
  }

  remove() {
    this.drag?.letGo();
    this.sizes.disconnect();
    this.root.remove();
  }

  update(settings, data, look) {
    if (settings !== this.settings) this.applySettings(settings);
    Object.assign(this, { settings, data, look });
    if (!this.drag) {
      this.held = null;
      this.trail.removeAttribute("d");
    }
    this.draw();
    if (this.hovered && !this.drag) this.hover(this.hovered);
  }

  applySettings(settings) {
    const ring = settings.marks.some((mark) => mark.kind === "Ring" && mark.drag);
    const keys = ring ? ". Arrow keys move the disc, plus and minus resize it." : "";
    this.picks = settings.tool === "pick" || settings.tool === "scrub";
    this.stage.tabIndex = ring || this.picks ? 0 : -1;
    this.stage.role = this.stage.tabIndex ? "img" : "application";
    this.stage.ariaLabel = settings.title + keys;
    this.stage.dataset.tool = settings.tool ?? "";
    this.stage.dataset.drag = settings.marks.some((mark) => mark.drag);
    this.title.title = settings.title;
    this.trail.style.stroke = settings.brushColor;
    this.root.dataset.tall = Boolean(settings.tall);
    this.root.dataset.palette = settings.palette ?? "";
    this.root.dataset.wide = settings.span > 4 && (this.kind === "chart" || settings.aspect > 1.5);
    this.root.style.setProperty("--span", settings.span);
    this.root.style.setProperty("--aspect", settings.aspect ?? 1);
    this.zoomTo(settings.zoom ?? 1);
    setText(this.title, settings.title);
    setText(this.caption, settings.caption);
    showActions(this.actions, settings.actions, this.post);
  }

  // Zooms about the middle of the window.
  zoomTo(zoom) {
    const growth = zoom / (this.zoom ?? 1);
    this.zoom = zoom;
    if (growth === 1) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.window;
    this.root.style.setProperty("--zoom", zoom);
    this.root.dataset.zoomed = zoom > 1;
    const kept = (start, size) => (start + size / 2) * growth - size / 2;
    this.window.scrollTo(kept(scrollLeft, clientWidth), kept(scrollTop, clientHeight));
  }

  draw() {
    if (!this.size?.width || !this.settings) return;
    this.scale = this.plot.draw(this.settings, this.data, { ...this.size, ...this.look });
    // The dragged mark follows the pointer at once, however long the kernel takes.
    const isHeld = (mark) => mark.drag && mark.kind === this.held?.kind;
    const marks = this.settings.marks.map((mark) => (isHeld(mark) ? this.held : mark));
    const key = JSON.stringify([marks, this.scale.x(1), this.scale.y(1), this.size]);
    if (key !== this.marksKey) drawMarks(marks, this.marks, this.scale);
    this.marksKey = key;
  }

  pointOf(event) {
    const box = this.stage.getBoundingClientRect();
    return this.scale.point(event.clientX - box.left, event.clientY - box.top);
  }

  hover(point) {
    this.hovered = point;
    if (point) this.post({ kind: "hover", ...point, done: false });
    else this.tip.textContent = "";
  }

  answer(text) {
    if (this.hovered) setText(this.tip, text);
  }

  press(event) {
    if (event.button || this.drag || !this.scale) return;
    const group = event.target.closest("[data-mark]");
    if (group?.dataset.action) return this.post({ kind: "action", action: group.dataset.action });
    const { grip } = event.target.dataset;
    const { tool, marks, subject } = this.settings;
    const from = this.pointOf(event);
    if (!grip && tool === "pick") return this.post({ kind: "pick", ...from });
    if (!grip && !tool) return this.hover(from);
    const mark = grip && marks[group.dataset.mark];
    const start = { x: event.clientX, y: event.clientY };
    const letGo = holdInPlace(this.root);
    this.drag = { id: event.pointerId, grip, mark, from, start, subject, letGo, points: [] };
    this.hover(null);
    if (event.isTrusted) this.stage.setPointerCapture(event.pointerId);
    if (!grip) this.dragTo(from, false);
  }

  move(event) {
    if (!this.scale) return;
    if (!this.drag) return this.hover(this.pointOf(event));
    const { id, last, start } = this.drag;
    const isJitter = !last && Math.hypot(event.clientX - start.x, event.clientY - start.y) < 3;
    if (event.pointerId === id && !isJitter) this.dragTo(this.pointOf(event), false);
  }

  release(event) {
    if (event.pointerId !== this.drag?.id) return;
    const clicked = event.type === "pointerup" && this.settings.tool === "pick";
    if (this.drag.last) this.dragTo(this.drag.last, true);
    else if (clicked) this.post({ kind: "pick", ...this.drag.from });
    this.drag.letGo();
    this.drag = null;
  }

  dragTo(to, done) {
    const { grip, mark, from, points, last } = this.drag;
    this.drag.last = to;
    if (grip) {
      this.held = draggedMark(mark, grip, from, to);
      this.post({ ...this.held, kind: mark.kind.toLowerCase(), grip, done });
      this.draw();
    } else if (this.settings.tool === "paint") {
      const { x, y } = this.scale;
      points.push([x(to.x), y(to.y)]);
      this.trail.setAttribute("d", pathThrough([points[0], ...points]));
      this.trail.setAttribute("stroke-width", 2 * (x(this.settings.brush) - x(0)));
      this.post({ kind: "paint", points: [last ?? to, to].map((p) => [p.x, p.y]), done });
    } else {
      this.post({ kind: "pick", ...to, done });
    }
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const ring = this.held ?? this.settings.marks.find((m) => m.kind === "Ring" && m.drag);
    const moved = ring?.kind === "Ring" && nudged(ring, event);
    if (moved) {
      this.held = moved;
      this.post({ ...moved, kind: "ring", done: false });
      this.draw();
    } else if (this.picks && event.key.startsWith("Arrow")) {
      this.post({ kind: "key", key: event.key });
    } else if (event.key === "Enter" && this.picks && this.stage.dataset.drag === "true") {
      this.post({ kind: "pick" });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
