// Times inside the page, from an input event to the animation frame that shows its result.
// Playwright's own mouse waits for a frame after each move, which would hide a backlog.
() => {
  const visible = (selector) => [...document.querySelectorAll(selector)].find((e) => e.checkVisibility());
  const frame = () => new Promise(requestAnimationFrame);
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const handle = (label) =>
    [...document.querySelectorAll(".widget-hslider")]
      .find((slider) => slider.checkVisibility() && slider.firstChild.textContent === label)
      .querySelector(".noUi-handle");

  function shown() {
    const picture = visible(".jp-RenderedImage img");
    return visible("[data-frame]")?.dataset.frame ?? (picture?.complete ? picture.src : null);
  }

  async function until(condition) {
    const start = performance.now();
    while (!condition()) {
      if (performance.now() - start > 120_000) throw new Error("nothing was drawn");
      await frame();
    }
    return (performance.now() - start) / 1000;
  }

  async function steps(count, act) {
    const times = [];
    for (let step = 0; step < count; step++) {
      await sleep(15 + ((step * 6.18) % 16.7)); // every phase of the display's frame
      const [before, start] = [shown(), performance.now()];
      act(step);
      await until(() => ![before, null].includes(shown()));
      times.push((performance.now() - start) / 1000);
    }
    return times;
  }

  function pointer(type, target, across, down, stage) {
    const box = stage.getBoundingClientRect();
    const place = { clientX: box.x + across * box.width, clientY: box.y + down * box.height };
    target.dispatchEvent(new PointerEvent(type, { ...place, bubbles: true, pointerId: 7 }));
  }

  window.clock = {
    keys: (label, count, key) =>
      steps(count, (step) => {
        const name = key ?? (step % 8 < 4 ? "ArrowLeft" : "ArrowRight");
        handle(label).dispatchEvent(new KeyboardEvent("keydown", { key: name, bubbles: true }));
      }),

    // A stroke leaves in `ending` the time from the pointer's release to the final frame.
    async pull(panel, grip, count, [across, down], [right, lower]) {
      const stage = visible(`[data-panel="${panel}"] .zw-stage`);
      const pressed = grip ? stage.querySelector(`[data-grip="${grip}"]`) : stage;
      pointer("pointerdown", pressed, across, down, stage);
      await sleep(grip ? 0 : 1000);
      const at = (step) => [across + (right * step) / count, down + (lower * step) / count];
      const times = await steps(count, (step) => pointer("pointermove", stage, ...at(step + 1), stage));
      const before = shown();
      pointer("pointerup", stage, ...at(count), stage);
      const isFinal = () => shown() !== before && visible(".zw-canvas").ariaBusy === "false";
      if (stage.dataset.tool === "paint") clock.ending = await until(isFinal);
      return times;
    },

    // Drags "Order" for a second at 120 events a second, and times the wait for the last value.
    async drag(from, to) {
      const knob = handle("Order");
      const box = knob.closest(".noUi-base").getBoundingClientRect();
      const send = (type, order) => {
        const clientX = box.x + (box.width * order) / Number(knob.ariaValueMax);
        knob.dispatchEvent(new MouseEvent(type, { clientX, clientY: box.y, buttons: 1, bubbles: true }));
      };
      send("mousedown", from);
      const start = performance.now();
      for (let share = 0; share < 1; ) {
        await sleep(8);
        share = Math.min((performance.now() - start) / 1000, 1);
        send("mousemove", from + (to - from) * share);
      }
      const last = `order ${Number(knob.ariaValueNow)}`;
      const wait = await until(() => visible('[data-panel="rebuilt"] .zw-title').textContent.endsWith(last));
      send("mouseup", to);
      return wait;
    },
  };
}
