// The day that is shown, and what is selected in it.
import { clamp } from "./page.js";
import { enqueue } from "./queue.js";

/**
 * `first` to `last` are the selected photos, `cursor` the one shown, `anchor` where Shift began.
 * `start` is the id of the photo at which a new interaction is to begin, and `interaction` the id
 * of the interaction that was selected last.
 */
export const state = {
  day: null,
  item: null,
  person: null,
  isWholePerson: false,
  first: 0,
  last: 0,
  cursor: 0,
  anchor: 0,
  start: null,
  interaction: null,
};
let view;
export const drawWith = (given) => (view = given);

const itemById = (id) => state.day.items.find((item) => item.id === id);
export const indexOf = (id) => state.day.photos.findIndex((photo) => photo.id === id);

export function itemsOf(kind) {
  return state.day.items.filter((item) => item.kind === kind).sort((a, b) => a.first - b.first);
}

export const interactionAt = (index) =>
  itemsOf("interaction").find(({ first, last }) => first <= index && index <= last);

export function select(changes) {
  Object.assign(state, changes);
  view.drawSelection();
}

export function selectItem(item, cursor = item?.first, person = item?.person) {
  if (!item) return;
  const { first, last } = item;
  state.start = null;
  state.interaction = item.kind === "interaction" ? item.id : null;
  select({ item, person, isWholePerson: false, first, last, cursor, anchor: cursor });
}

export function selectSpan(anchor, cursor) {
  const [first, last] = [Math.min(anchor, cursor), Math.max(anchor, cursor)];
  select({ item: null, person: null, first, last, cursor, anchor });
}

/** Within the selected item this only changes the photo shown. */
export function selectPhoto(index, extend = false) {
  const cursor = clamp(index, 0, state.day.photos.length - 1);
  if (!extend && state.item && state.first <= cursor && cursor <= state.last) {
    select({ cursor, anchor: cursor });
  } else selectSpan(extend ? state.anchor : cursor, cursor);
}

export function selectFace(number, cursor = state.cursor) {
  const face = state.day.photos[cursor]?.faces[number];
  selectItem(itemById(face?.item), cursor, face?.person);
}

/** Each call shows the next of their tracks. */
export function selectPerson(person) {
  const tracks = itemsOf("track").filter((item) => item.people.includes(person));
  const track = tracks[(tracks.indexOf(state.item) + 1) % tracks.length];
  const isTheirs = (face) => face.person === person && face.item === track.id;
  selectItem(
    track,
    state.day.photos.findIndex(({ faces }) => faces.some(isTheirs)),
    person,
  );
  state.isWholePerson = true;
}

export function stepThroughQueue(step) {
  selectItem(state.day.items[state.day.items.indexOf(state.item) + step]);
}

export function nextUnanswered() {
  const { items } = state.day;
  const after = items.indexOf(state.item) + 1;
  return [...items.slice(after), ...items.slice(0, after)].find((item) => item.answer === null);
}

/** Shows the day as the lake now has it. Photos may have gone, so the selection follows times. */
export function show(day) {
  const times = ["first", "last", "cursor", "anchor"].map((name) => [
    name,
    state.day?.photos[state[name]]?.time ?? 0,
  ]);
  Object.assign(state, { day, start: null });
  for (const [name, time] of times) {
    const index = day.photos.findIndex((photo) => photo.time >= time);
    state[name] = index < 0 ? day.photos.length - 1 : index;
  }
  const item = (state.item = itemById(state.item?.id) ?? null);
  if (!item?.people?.includes(state.person)) state.person = item?.person ?? null;
  if (item) Object.assign(state, { first: item.first, last: item.last });
  view.drawDay();
}

/** For a click that names a photo by its position, which is refused if the photos change meanwhile. */
export function onceSaved(action) {
  const before = state.day;
  enqueue(() => {
    if (state.day.photos.length !== before.photos.length) throw new Error("The photos changed.");
    return action();
  });
}

export function stillThere(id) {
  const item = itemById(id);
  if (!item) throw new Error("What you clicked has changed since.");
  return item;
}
