// The canvas: readings, panels and a status line, all redrawn from one message.

// Sends one event at a time. While it awaits the answer, later events of the same drag merge.
class Outbox {
  constructor(model, onAnswer) {
    Object.assign(this, { model, waiting: [], unanswered: new Map(), awaited: null });
    model.on("msg:custom", (answer) => {
      const sent = this.unanswered.get(answer.token); // all views get the answer
      if (!this.unanswered.delete(answer.token)) return;
      onAnswer(sent, answer);
      if (answer.token === this.awaited) this.next();
    });
  }

  post(event) {
    const last = this.waiting.at(-1);
    if (last && ["kind", "panel", "subject"].every((k) => last[k] === event[k])) {
      if (event.points) event.points = [...last.points, ...event.points.slice(1)];
      this.waiting.pop();
    }
    this.waiting.push(event);
    if (event.done) this.flush();
    else if (this.awaited === null) this.next();
  }

  // Other controls send their messages directly, and would overtake what waits here.
  flush() {
    while (this.waiting.length) this.next();
  }

  next() {
    clearTimeout(this.timer);
    const event = this.waiting.shift();
    this.awaited = event ? Math.random() : null;
    if (!event) return;
    this.unanswered.set(this.awaited, event);
    this.timer = setTimeout(() => this.next(), 5000); // go on if sending fails or no answer comes
    this.model.send({ ...event, token: this.awaited });
  }
}

function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [];
  return Number(red) + Number(green) + Number(blue) > 384; // light text
}

// ipywidgets draws a label beside a slider, but does not give it to screen readers.
function nameControls(explorer) {
  for (const control of explorer?.querySelectorAll(".widget-inline-hbox") ?? []) {
    const name = control.querySelector(".widget-label")?.textContent;
    const handle = control.querySelector(".noUi-handle, [type=range]");
    if (!handle || handle.ariaLabel === name) continue;
    handle.ariaLabel = name;
    const typed = control.closest(".zw-slider")?.querySelector("[type=text]");
    (typed ?? control.querySelector(".widget-readout"))?.setAttribute("aria-label", `${name} value`);
  }
}

function render({ model, el }) {
  const root = html("div", "zw-canvas", el);
  const summary = html("div", "zw-summary", root);
  const readings = html("div", "zw-readings", summary);
  const remark = html("div", "zw-remark", summary);
  const actions = html("div", "zw-actions", summary);
  const error = Object.assign(html("div", "zw-error", root), { role: "alert" });
  const grid = html("div", "zw-panels", root);
  const waiting = html("div", "zw-busy", root);
  const busy = Object.assign(html("span", "", waiting), { role: "status" });
  const progress = new CompilerProgress(summary, waiting, (event) => outbox.post(event));
  const views = new Map();
  const outbox = new Outbox(model, (sent, { text, compiled }) => {
    if (sent?.kind === "hover") views.get(sent.panel)?.answer(text);
    if (compiled !== undefined) progress.show(compiled);
  });
  let dark = false;

  function showStatus() {
    const starting = Number(root.dataset.frame) || model.get("error") ? "" : "Starting…";
    setText(busy, model.get("busy") || starting);
    waiting.hidden = !busy.textContent;
    setText(error, model.get("error"));
    root.ariaBusy = Boolean(busy.textContent || model.get("header").unfinished);
  }

  function showReadings(pairs) {
    while (readings.children.length > pairs.length) readings.lastChild.remove();
    pairs.forEach((texts, index) => {
      const entry = readings.children[index] ?? html("div", "zw-reading", readings);
      texts.forEach((text, i) => setText(entry.children[i] ?? html("div", "", entry), text));
    });
  }

  function showFrame() {
    const header = model.get("header");
    const names = header.panels ?? [];
    // If an earlier frame was lost while the page loaded, the kernel resends it on "ready".
    if (names.some((name) => !model.get(`panel_${name}`) || !model.get(`data_${name}`))) return;
    for (const [name, view] of views) {
      if (names.includes(name) && view.kind === model.get(`panel_${name}`).kind) continue;
      view.remove();
      views.delete(name);
    }
    names.forEach((name, index) => {
      const settings = model.get(`panel_${name}`);
      if (!views.has(name)) {
        views.set(name, new PanelView(name, settings.kind, (event) => outbox.post(event)));
      }
      const view = views.get(name);
      if (grid.children[index] !== view.root) grid.insertBefore(view.root, grid.children[index]);
      view.root.classList.toggle("zw-stale", header.stale.includes(name));
      view.update(settings, model.get(`data_${name}`), { palettes: model.get("palettes"), dark });
    });
    showReadings(header.readings ?? []);
    setText(remark, header.remark ?? "");
    showActions(actions, header.actions ?? [], (event) => outbox.post(event), true);
    root.dataset.frame = header.serial ?? 0;
    nameControls(el.closest(".zw"));
    showStatus();
  }

  function adapt() {
    nameControls(el.closest(".zw"));
    // A CSS container query would make Chromium leave Jupyter's output area too short.
    if (root.clientWidth) root.classList.toggle("zw-narrow", root.clientWidth < 600);
    if (dark === isDark(root)) return;
    dark = !dark;
    root.classList.toggle("zw-dark", dark);
    showFrame();
  }

  const themes = new MutationObserver(adapt);
  themes.observe(document.body, { attributes: true });
  const sizes = new ResizeObserver(() => requestAnimationFrame(adapt));
  sizes.observe(root);
  function focused(event) {
    outbox.flush(); // nudges by keys have no last event
    nameControls(event.target.closest?.(".zw")); // those under More may be rendered late
  }
  document.addEventListener("focusin", focused);

  // marimo reports each trait of a message as it sets it, before the others.
  model.on("change:header", () => queueMicrotask(showFrame));
  model.on("change:busy", showStatus);
  model.on("change:error", showStatus);
  root.dataset.frame = 0;
  showStatus();
  showFrame();
  const askForFrame = () => outbox.post({ kind: "ready", done: true });
  askForFrame();
  document.addEventListener("zw-reconnected", askForFrame); // a frame may have been lost
  return () => {
    document.removeEventListener("zw-reconnected", askForFrame);
    progress.stop();
    themes.disconnect();
    sizes.disconnect();
    document.removeEventListener("focusin", focused);
    views.forEach((view) => view.remove());
  };
}

export default { render };
