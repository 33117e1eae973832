// Draws the People page, and handles its clicks and keys.
import { enlarge } from "./enlarge.js";
import { watchLake } from "./freshness.js";
import { address, byId, clamp, classes, count, el, faceImage, keyHint, onKey, STATUSES } from "./page.js";
import * as people from "./people-state.js";
import { busy, enqueue } from "./queue.js";

const { state, current, isSuggestion, ticksFor, tilesOf, toggle } = people;
const NUMBERED = 9;

const act = (action, key = null) =>
  enqueue(async () => {
    try {
      await action();
    } finally {
      draw();
    }
  }, key);

/** A click's action, for the person on whom it was made, wherever they are listed by then. */
const on = (person, action) => (event) => {
  event.stopPropagation();
  act(() => {
    const at = state.listing.people.findIndex(({ id }) => id === person.id);
    if (at < 0) throw new Error(`${person.id} is no longer listed.`);
    people.goTo(at);
    return action();
  });
};

/** Groups of commands. One that `settles` the person moves on to the next when a key gave it. */
function commands(person) {
  const others = new Set([person.id, ...state.ticked]).size - 1;
  const faces = person === current() ? state.faces.size : 0;
  const relationships = state.listing.relationships.map((word, index) => ({
    key: index < NUMBERED ? `${index + 1}` : null,
    text: word,
    action: () => people.relate(word),
    isOn: person.relationship === word,
    settles: true,
  }));
  const status = (key, text, kind) => ({
    key,
    text,
    action: () => people.mark(kind),
    isHidden: person.status === kind,
    settles: kind !== "person",
  });
  const ready = (key, text, action, number) => ({ key, text, action, isHidden: !number });
  return [
    [
      ...relationships,
      { key: "o", text: "other…", action: people.relateInOtherWords },
      { key: "0", text: "none", action: () => people.relate("none"), isHidden: !person.relationship },
    ].map((it) => (person.status === "person" ? it : { ...it, isHidden: true })),
    [
      status("w", "The wearer", "wearer"),
      status("p", "A poster or screen", "not_a_person"),
      status("r", "A real person", "person"),
    ],
    [
      ready("m", `Merge with ${others} ticked`, people.merge, others),
      ready("x", `Take out ${count(faces, "face")}`, () => people.takeOut(false), faces),
      ready("d", "Take out their days", () => people.takeOut(true), faces && person.days > 1),
    ].map((it) => ({ ...it, className: "ready" })),
  ];
}

function enlargeTile(person, index) {
  const { participant } = state;
  const photo = ({ face, caption }) => ({ participant, id: face.photo, caption });
  return enlarge(tilesOf(person).map(photo), index);
}

/** The server sends nothing that a browser may cache, so each image is kept across redraws. */
const images = new Map();
function image(person, tile) {
  const key = [person.id, isSuggestion(tile), tile.face.photo, tile.face.box].join();
  if (!images.has(key)) images.set(key, faceImage(state.participant, tile.face));
  return images.get(key);
}

function tileNode(person, tile) {
  const index = tilesOf(person).indexOf(tile);
  const isCurrent = person === current();
  const flags = { suggested: isSuggestion(tile), focused: isCurrent && index === state.tile };
  const onclick = on(person, () => enlargeTile(person, index));
  const name = tile.id.replace(`${state.participant}-`, "");
  return el(
    "div",
    {
      className: `face-tile ${classes(flags)}`,
      role: "checkbox",
      ariaChecked: String(ticksFor(tile).has(tile.id)),
      title: isSuggestion(tile) ? `${tile.id}, ${count(tile.faces, "face")}` : tile.caption,
      dataset: { id: tile.id },
      onclick: on(person, () => toggle(ticksFor(tile), tile.id)),
    },
    image(person, tile),
    el("span", {}, isSuggestion(tile) ? name : tile.caption),
    el("button", { className: "magnifier", title: "Show the photo", onclick }, "+"),
  );
}

function personNode(person) {
  const strip = (title, tiles, ...rest) =>
    tiles.length > 0 &&
    el(
      "div",
      {},
      el("small", {}, title),
      el("div", {}, ...tiles.map((tile) => tileNode(person, tile)), ...rest),
    );
  const button = ({ key = null, text, action, isOn = null, className = "" }) =>
    el(
      "button",
      { className, ariaPressed: isOn, onclick: on(person, action) },
      key && el("kbd", {}, key),
      text,
    );
  const groups = commands(person)
    .map((group) => group.filter((it) => !it.isHidden).map(button))
    .map((buttons) => buttons.length > 0 && el("div", {}, ...buttons));
  const unseen = person.faces - person.typical.length - person.least_alike.length;
  const more = unseen > 0 && button({ text: `${unseen} more`, action: people.showMoreFaces });
  const box = el("input", {
    type: "checkbox",
    title: "Tick to merge",
    checked: state.ticked.has(person.id),
    onclick: on(person, () => toggle(state.ticked, person.id)),
  });
  const photos = { kind: "person", value: person.id, participant: state.participant };
  const isMarked = person.status !== "person";
  const tag = isMarked ? STATUSES[person.status] : person.relationship;
  const seen = `${count(person.faces, "face")} on ${count(person.days, "day")}`;
  return el(
    "section",
    {
      className: `person ${classes({ current: person === current(), marked: isMarked })}`,
      dataset: { person: person.id },
      onclick: on(person, () => {}),
    },
    el(
      "h2",
      {},
      el("label", { onclick: (event) => event.stopPropagation() }, box, person.id),
      el("small", {}, `${count(Math.round(person.minutes), "minute")} together · ${seen}`),
      el("small", {}, el("a", { href: address("search", photos) }, "All photos")),
      tag && el("span", { className: "tag" }, tag),
    ),
    el(
      "div",
      { className: "strips" },
      strip("Clearest", person.typical),
      strip("Least alike first", person.least_alike, more),
      strip("The same person?", person.suggestions),
    ),
    el("div", { className: "actions" }, ...groups),
  );
}

async function toggleUnidentified() {
  state.unidentified = !state.unidentified;
  await people.load();
}

let drawnAt = 0;
function draw() {
  const { people: listed, total, unidentified_faces: unidentified } = state.listing;
  const button = (action, text) => el("button", { onclick: () => act(action) }, text);
  byId("people").replaceChildren(...listed.map(personNode));
  byId("summary").replaceChildren(
    total
      ? "Most time first. Tick wrong faces to take them out, and tick people who are listed twice to merge them."
      : "No face of this participant has been identified.",
  );
  const hidden = `${count(unidentified, "face")} could not be identified.`;
  byId("more").replaceChildren(
    ...(listed.length < total
      ? [`${listed.length} of ${total}`, button(people.showMorePeople, "Show more people")]
      : []),
    ...(unidentified
      ? [hidden, button(toggleUnidentified, state.unidentified ? "Hide them" : "List them last")]
      : []),
  );
  if (drawnAt !== state.at) document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  drawnAt = state.at;
}

function moveTile(by) {
  const last = tilesOf(current()).length - 1;
  state.tile = state.tile < 0 && by < 0 ? last : clamp(state.tile + by, 0, last);
}

function tickTile() {
  const tile = tilesOf(current())[state.tile];
  if (!tile) throw new Error("First choose a face, with ← or →.");
  toggle(ticksFor(tile), tile.id);
}

const KEYS = {
  ArrowUp: () => people.step(-1),
  ArrowDown: () => people.step(1),
  ArrowLeft: () => moveTile(-1),
  ArrowRight: () => moveTile(1),
  " ": tickTile,
  t: () => toggle(state.ticked, current().id),
  a: people.showMoreFaces,
  Enter: () => enlargeTile(current(), Math.max(state.tile, 0)),
  Escape: () => Object.assign(state, { faces: new Set(), ticked: new Set() }),
  z: people.undo,
};
const HINTS = {
  "↑ ↓": "person",
  "← →": "face",
  Space: "tick the face",
  t: "tick the person",
  Esc: "untick all",
  a: "more faces",
  Enter: "show the photo",
};

async function press(key) {
  if (KEYS[key]) return KEYS[key]();
  const command = commands(current())
    .flat()
    .find((it) => it.key === key);
  await command?.action();
  if (command?.settles) await people.step(1);
}

onKey((key, event) => {
  if (!current() || event.target.matches(key === "Enter" ? "select, a, button" : "select")) return;
  if (!KEYS[key] && key.length > 1) return;
  event.preventDefault();
  // A key held down moves, but does not answer for one person after another.
  if (!event.repeat || (key.startsWith("Arrow") && !busy())) act(() => press(key), event.key);
});

act(async () => {
  watchLake();
  if (!state.participant) throw new Error("This lake has no participants yet: run `egolake run` first.");
  const choice = byId("participant");
  choice.value = state.participant;
  choice.onchange = () => location.assign(address("people", { participant: choice.value }));
  byId("keys").append(el("div", {}, ...Object.entries(HINTS).map((hint) => keyHint(...hint))));
  byId("undo").onclick = () => act(people.undo);
  await people.load();
});
