// What the three views of the search page share.
import { address, byId, dayName, el, photoAddress } from "./page.js";

export const fill = (id, ...nodes) => byId(id).replaceChildren(...nodes.filter(Boolean));
export const hidden = (name, value) => value && el("input", { type: "hidden", name, value });
export const when = ({ day, clock }) => `${dayName(day)} ${clock}`;
export const where = (photo) => `${photo.participant} · ${when(photo)}`;
export const dayLink = ({ participant, day }, text) =>
  el("a", { href: address("grid", { participant, day }), title: "Open this day" }, text);

/** `options` are pairs of a value and its text. */
export function select(properties, options, chosen) {
  const option = ([value, text]) => el("option", { value, selected: value === chosen }, text);
  return el("select", properties, ...options.map(option));
}

export function card(photo, onclick, ...below) {
  const image = el("img", { alt: photo.caption, src: photoAddress(photo, "small"), onclick });
  return el("div", { className: "card", dataset: { photo: photo.id } }, image, el("div", {}, ...below));
}

export const cards = (nodes) => el("div", { className: "cards" }, ...nodes);
