// How far the compiler in the background has come. The page asks, since on Colab a kernel can send
// only answers. It asks only while it is visible, and no more once nothing is left to compile.

class CompilerProgress {
  // A bar stands beside the readings, and one in the busy message while the user waits.
  constructor(summary, waiting, post) {
    this.line = html("div", "zw-compiling", summary);
    this.line.textContent = "Compiling in the background";
    this.line.title = "You can go on working. The code is kept, so this happens once.";
    this.bars = [this.line, waiting].map((parent) => html("progress", "", parent));
    for (const bar of this.bars) bar.ariaLabel = "Code compiled for this computer";
    this.ask = () => (summary.clientWidth ? post({ kind: "progress", done: false }) : this.wait());
    this.tabs = () => summary.closest(".jupyter-widget-tab") ?? summary;
    this.follow = ({ detail }) => detail.tabs === this.tabs() && this.draw(detail.share);
    document.addEventListener("zw-compiled", this.follow);
    this.draw(null);
  }

  // Hidden tabs hear of it too, or the bar would jump back when one is opened.
  show(share) {
    document.dispatchEvent(new CustomEvent("zw-compiled", { detail: { share, tabs: this.tabs() } }));
  }

  draw(share) {
    for (const part of [this.line, ...this.bars]) part.hidden = share === null;
    for (const bar of this.bars) bar.value = share ?? 0;
    clearTimeout(this.timer);
    if (share !== null) this.wait();
  }

  wait() {
    this.timer = setTimeout(this.ask, 700);
  }

  stop() {
    document.removeEventListener("zw-compiled", this.follow);
    clearTimeout(this.timer);
  }
}
