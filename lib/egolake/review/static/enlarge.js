// One photo as large as the window allows.
import { el, photoAddress } from "./page.js";

/** Shows `photos[index]`, with a way to its neighbours. Resolves when it is closed. */
export function enlarge(photos, index) {
  const image = el("img", { onclick: () => dialog.close() });
  const caption = el("span");
  const step = (by, text) =>
    el("button", { dataset: { repeats: "" }, onclick: () => show(index + by) }, text);
  const [previous, next] = [step(-1, "‹ Previous"), step(1, "Next ›")];
  const close = el("button", { autofocus: true, onclick: () => dialog.close() }, "Close");
  const bar = el("div", {}, previous, caption, next, close);
  const dialog = el("dialog", { className: "enlarged" }, image, bar);

  function show(at) {
    if (!photos[at]) return;
    index = at;
    Object.assign(image, { src: photoAddress(photos[at]), alt: "Enlarged photo" });
    caption.textContent = photos[at].caption ?? "";
  }

  dialog.onkeydown = ({ key }) => show(index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? NaN));
  show(index);
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())));
}
