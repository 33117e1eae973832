// The keys and clicks of a day's timeline page.
import * as answers from "./answers.js";
import { enlarge } from "./enlarge.js";
import { watchLake } from "./freshness.js";
import { byId, el, keyHint, onKey } from "./page.js";
import { mark, merge, split } from "./corrections.js";
import { savePicture } from "./picture.js";
import { load, undo, where } from "./saving.js";
import * as selection from "./selection.js";
import { actionButton, busy, enqueue } from "./queue.js";
import { TimelineView } from "./timeline-view.js";

const { state, selectItem, selectPhoto, onceSaved, stillThere } = selection;

selection.drawWith(
  new TimelineView(state, {
    onItem: (id) => onceSaved(() => selectItem(stillThere(id))),
    onPerson: (id) => onceSaved(() => selection.selectPerson(id)),
    onPhoto: (index, extend) => onceSaved(() => selectPhoto(index, extend)),
    onFace: (number, cursor) => onceSaved(() => selection.selectFace(number, cursor)),
    onPeek: (cursor) => busy() || selection.select({ cursor }),
    onMove: (id, first, last) => onceSaved(() => answers.move(stillThere(id), first, last)),
    onEnlarge: () => enqueue(enlargeShown),
  }),
);

function shownPhoto() {
  answers.photos();
  return state.day.photos[state.cursor];
}

const enlargeShown = () => enlarge(state.day.photos, state.day.photos.indexOf(shownPhoto()));

/** Each has its key, its name, its action, and whether it needs the models' answers. */
const COMMANDS = {
  Answer: [
    ["Enter", "right as shown", answers.confirm, true],
    ["y", "interacting", () => answers.interacting("yes")],
    ["n", "not", () => answers.interacting("no")],
    ["l", "who is near", answers.socialContext],
    ["f", "formal", () => answers.category("formal")],
    ["i", "informal", () => answers.category("informal")],
    ["a", "activity", answers.activity],
    ["o", "cohesion", answers.cohesion],
    ["q", "questions", answers.question],
  ],
  Day: [
    ["d", "finish", answers.finish],
    ["u", "undo", () => undo()],
    ["x", "exclude", answers.exclude],
    ["+", "enlarge", enlargeShown],
    ["z", "blurred picture", () => savePicture(where.participant, shownPhoto())],
  ],
  Interaction: [
    ["b", "begins here", answers.beginHere],
    ["e", "ends here", answers.endHere],
    ["c", "cut here", answers.cut],
    ["g", "join next", answers.join],
    ["h", "head count", answers.headCount],
    ["v", "who", answers.whoWasThere, true],
  ],
  Person: [
    ["m", "merge", merge, true],
    ["s", "split", () => split(), true],
    ["t", "split track", () => split(state.item?.id), true],
    ["p", "not a person", () => mark("not_a_person"), true],
    ["w", "the wearer", () => mark("wearer"), true],
    ["r", "real", () => mark("person"), true],
  ],
};
const offered = (commands) => commands.filter(([, , , needs]) => !(needs && state.day.blind));

const command = (key) => offered(Object.values(COMMANDS).flat()).find(([each]) => each === key)?.[2];

function movement(key, shiftKey) {
  const photos = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 }[key];
  if (photos) return () => selectPhoto(state.cursor + photos, shiftKey);
  if (key === "Home") return () => selectPhoto(0, shiftKey);
  if (key === "End") return () => selectPhoto(Infinity, shiftKey);
  if (key === "ArrowDown" || key === "j") return () => selection.stepThroughQueue(1);
  if (key === "ArrowUp" || key === "k") return () => selection.stepThroughQueue(-1);
  if (/^[1-9]$/.test(key)) return () => selection.selectFace(key - 1);
  return null;
}

onKey((key, event) => {
  if (!state.day) return;
  if (key === "Enter" && !busy() && event.target.matches("a, button")) return;
  const action = command(key) ?? movement(key, event.shiftKey);
  const mayBeText = busy() && (key.length === 1 || ["Backspace", "Enter", "Escape"].includes(key));
  if (!action && !mayBeText) return;
  event.preventDefault();
  // A key held down moves, but does not answer one item after another.
  if (!(event.repeat && (command(key) || busy()))) enqueue(action ?? (() => {}), event.key);
});

function drawKeys() {
  const group = (name, nodes) => nodes.length > 0 && el("div", {}, el("b", {}, name), ...nodes);
  const button = ([key, text, action]) => actionButton(action, el("kbd", {}, key), text);
  const groups = Object.entries(COMMANDS).map(([name, all]) =>
    group(name, offered(all).map(button)),
  );
  const moves = [keyHint("↑ ↓", "item"), keyHint("← →", "photo"), keyHint("Shift ← →", "select a span")];
  if (!state.day.blind) moves.push(keyHint("1–9", "face"));
  byId("keys").append(...groups.filter(Boolean), group("Move", moves));
}

enqueue(async () => {
  watchLake(() => enqueue(load));
  await load();
  drawKeys();
  selectItem(selection.nextUnanswered() ?? state.day.items[0]);
});
