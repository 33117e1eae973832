// A scrolling grid of photos that can be selected and enlarged. Only the rows in view are drawn.
import { enlarge } from "./enlarge.js";
import { clamp, discard, drag, el, isCover, photoAddress } from "./page.js";

const ASPECT = 4 / 3;
const CAPTION_PIXELS = 22;
const EDGE_PIXELS = 30;
const MOST_KEPT = 2000;

const keyOf = ({ id, placeholder }) => [id, placeholder].join();

/**
 * Fills `frame`, which needs a height of its own. A photo is `{ participant, id, caption }`, and
 * its `placeholder` is the address of a picture to show instead.
 *
 * - `select`: "span" for one run of photos, by a drag or by a click and a Shift-click; or "many" for
 *   any photos, which a click or a drag ticks and unticks.
 * - `width`: the least width of a tile, in pixels.
 * - `decorate(tile, photo, index)`: called whenever a tile is drawn, to add a page's own marks.
 * - `onSelect()`: called when the selection changes.
 */
export class PhotoGrid {
  #photos = [];
  #selected = new Set();
  #tiles = new Map();
  #anchor = 0;
  #cursor = 0;

  constructor(frame, { select = "span", width = 120, decorate, onSelect }) {
    Object.assign(this, { frame, mode: select, width, decorate, onSelect });
    this.body = frame.appendChild(el("div", { className: "virtual" }));
    frame.classList.add("photo-grid");
    frame.tabIndex = 0;
    frame.addEventListener("scroll", () => this.draw());
    frame.addEventListener("keydown", (event) => this.#press(event));
    this.body.onpointerdown = (event) => this.#startDrag(event);
    this.body.ondblclick = (event) => this.#enlarge(this.#indexUnder(event));
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  /** Photos that were shown before keep their tiles and stay selected. */
  show(photos) {
    this.#photos = photos;
    const keys = new Set(photos.map(keyOf));
    for (const key of this.#tiles.keys()) if (!keys.has(key)) this.#forget(key);
    this.#choose([...this.#selected].filter((key) => keys.has(key)));
  }

  /** The selected photos, in the order shown. */
  get selected() {
    return this.#photos.filter((photo) => this.#selected.has(keyOf(photo)));
  }

  select(photos) {
    this.#anchor = this.#cursor = Math.max(this.#photos.indexOf(photos[0]), 0);
    this.#choose(photos.map(keyOf));
  }

  /** Scrolls so that this photo's row is at the top. */
  scrollTo(index) {
    const { columns, height } = this.#layout;
    this.frame.scrollTop = Math.floor(index / columns) * height;
  }

  resize(width) {
    const [first] = this.inView;
    this.width = width;
    this.draw();
    this.scrollTo(first);
  }

  get columns() {
    return this.#layout.columns;
  }

  /** The positions of the first photo in view, and of the one after the last. */
  get inView() {
    const { columns, height } = this.#layout;
    const { scrollTop, clientHeight } = this.frame;
    const rows = [Math.floor(scrollTop / height), Math.ceil((scrollTop + clientHeight) / height)];
    return rows.map((row) => Math.min(row * columns, this.#photos.length));
  }

  draw() {
    const { columns, width, height } = this.#layout;
    this.body.style.height = `${Math.ceil(this.#photos.length / columns) * height}px`;
    const [first, after] = this.inView;
    const drawn = new Set();
    this.#photos.slice(first, after + columns).forEach((photo, offset) => {
      const [key, index] = [keyOf(photo), first + offset];
      const tile = this.#tiles.get(key) ?? this.#build(photo);
      this.#tiles.set(key, tile);
      drawn.add(tile);
      Object.assign(tile.style, {
        left: `${(index % columns) * width}px`,
        top: `${Math.floor(index / columns) * height}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      tile.dataset.index = index;
      tile.classList.toggle("selected", this.#selected.has(key));
      tile.querySelector(".caption").textContent = photo.caption ?? "";
      this.decorate(tile, photo, index);
      if (!tile.isConnected) this.body.append(tile);
    });
    // The browser may not cache photos, so loaded tiles are kept for when they scroll back.
    for (const [key, tile] of this.#tiles) {
      if (drawn.has(tile)) continue;
      if (tile.firstChild.complete && this.#tiles.size <= MOST_KEPT) tile.remove();
      else this.#forget(key);
    }
  }

  get #layout() {
    const columns = Math.max(1, Math.floor(this.frame.clientWidth / this.width));
    const width = Math.max(1, Math.floor(this.frame.clientWidth / columns));
    return { columns, width, height: Math.round(width / ASPECT) + CAPTION_PIXELS };
  }

  #build(photo) {
    const image = el("img", { alt: "", draggable: false, src: photoAddress(photo, "small") });
    const onclick = () => this.#enlarge(Number(tile.dataset.index));
    const magnifier = el("button", { className: "magnifier", title: "Enlarge", onclick }, "+");
    magnifier.tabIndex = -1;
    const parts = [image, el("span", { className: "caption" }), magnifier];
    const tile = el("div", { className: "tile", dataset: { photo: photo.id } }, ...parts);
    return tile;
  }

  #enlarge(index) {
    if (this.#photos[index]) enlarge(this.#photos, index);
  }

  #forget(key) {
    discard(this.#tiles.get(key));
    this.#tiles.delete(key);
  }

  #choose(keys) {
    this.#selected = new Set(keys);
    this.draw();
    this.onSelect();
  }

  #indexUnder({ clientX, clientY }) {
    const { columns, width, height } = this.#layout;
    const { left, top } = this.body.getBoundingClientRect();
    const column = clamp(Math.floor((clientX - left) / width), 0, columns - 1);
    return Math.floor((clientY - top) / height) * columns + column;
  }

  /** The photos from the anchor to the cursor are added to `before`, or taken out of it. */
  #extendTo(index, before = [], adds = true) {
    this.#cursor = clamp(index, 0, this.#photos.length - 1);
    const [first, last] = [this.#anchor, this.#cursor].sort((a, b) => a - b);
    const range = new Set(this.#photos.slice(first, last + 1).map(keyOf));
    this.#choose(adds ? [...before, ...range] : before.filter((key) => !range.has(key)));
  }

  #startDrag(down) {
    const index = this.#indexUnder(down);
    if (down.button !== 0 || down.target.closest("button") || !this.#photos[index]) return;
    if (this.mode !== "span" && isCover(down.target)) return;
    this.frame.focus({ preventScroll: true });
    if (!down.shiftKey || !this.#selected.size) this.#anchor = index;
    const before = this.mode === "many" ? [...this.#selected] : [];
    const adds = !before.includes(keyOf(this.#photos[index]));
    this.#extendTo(index, before, adds);

    // The wheel, or a pointer that is held at an edge, scrolls while the selection follows.
    let pointer = null;
    const follow = () => this.#extendTo(this.#indexUnder(pointer ?? down), before, adds);
    const timer = setInterval(() => {
      if (!pointer) return;
      const { top, bottom } = this.frame.getBoundingClientRect();
      const inside = clamp(pointer.clientY, top + EDGE_PIXELS, bottom - EDGE_PIXELS);
      this.frame.scrollTop += clamp(pointer.clientY - inside, -2 * EDGE_PIXELS, 2 * EDGE_PIXELS);
    }, 40);
    this.frame.addEventListener("scroll", follow);
    drag(down, {
      onMove: (moved) => {
        pointer = moved;
        follow();
      },
      onEnd: () => {
        clearInterval(timer);
        this.frame.removeEventListener("scroll", follow);
      },
    });
    // On a touch screen a swipe scrolls, and must not select the photo on which it began.
    this.body.onpointercancel = () => this.#choose(before);
  }

  #press(event) {
    const { columns, height } = this.#layout;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (event.key === "Escape") this.select([]);
    if (event.key === "+") this.#enlarge(this.#cursor);
    if (!step || this.mode !== "span" || !this.#photos.length) return;
    event.preventDefault();
    const index = clamp(this.#cursor + step, 0, this.#photos.length - 1);
    if (!event.shiftKey) this.#anchor = index;
    this.#extendTo(index);
    const top = Math.floor(index / columns) * height;
    this.frame.scrollTop = clamp(this.frame.scrollTop, top + height - this.frame.clientHeight, top);
  }
}
