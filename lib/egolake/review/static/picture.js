// A photo for a paper. The file that is saved is exactly the picture that was shown.
import { ask } from "./dialogs.js";
import { address, byId, drag, el, say, uncovering } from "./page.js";

export async function savePicture(participant, photo) {
  const more = [];
  const image = el("img", { alt: "The photo with its faces blurred", draggable: false });
  const frame = el("div", { className: "picture" }, image);
  const undo = el("button", { type: "button", disabled: true }, "Undo the last drag");
  undo.onclick = () => more.pop() && redraw();

  async function load() {
    const query = { participant, more: JSON.stringify(more), ...uncovering(photo.id) };
    const response = await fetch(address(`picture/${photo.id}`, query));
    if (!response.ok) throw new Error((await response.json()).error);
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(await response.blob());
    await image.decode();
  }

  // Nothing can be saved or dragged until the picture has all that was asked for.
  async function redraw() {
    const form = frame.closest("form");
    form.inert = true;
    await load().catch((error) => {
      say(error.message, "error");
      byId("dialog").close();
    });
    frame.replaceChildren(image);
    undo.disabled = !more.length;
    form.inert = false;
  }

  frame.onpointerdown = (down) => {
    const { left, top, width, height } = image.getBoundingClientRect();
    const share = ({ clientX, clientY }) => [(clientX - left) / width, (clientY - top) / height];
    const outline = frame.appendChild(el("div"));
    let box = null;
    drag(down, {
      onMove(event) {
        const [[x, y], [toX, toY]] = [share(down), share(event)];
        box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
        const insets = [box[1], 1 - box[2], 1 - box[3], box[0]];
        outline.style.inset = insets.map((inset) => `${100 * inset}%`).join(" ");
      },
      onEnd: () =>
        box && more.push(box.map((side) => +side.toFixed(4))) ? redraw() : outline.remove(),
    });
  };

  say("Searching the photo for faces and heads. The first time takes longer…", "waiting");
  await load();
  say("");
  const isWanted = await ask({
    title: "A picture for a paper",
    hint: "Look it over. Drag across any face, name, screen or tattoo that still shows.",
    content: [frame, el("div", { className: "buttons" }, undo)],
    action: "Save picture",
    unforeseen: true,
    answer: () => true,
  });
  if (isWanted) el("a", { href: image.src, download: "picture.jpg" }).click();
}
