// What a coder says of photos, tracks and interactions. Only confirming moves the selection on.
import { askChoice, askText } from "./dialogs.js";
import { clamp, count, faceImage, request, say, words } from "./page.js";
import { enter, where } from "./saving.js";
import {
  indexOf,
  interactionAt,
  itemsOf,
  nextUnanswered,
  select,
  selectItem,
  selectSpan,
  state,
} from "./selection.js";

const COHESION = ["0 none", "1 weak", "2 fair", "3 strong"];

export function photos(first = state.first, last = state.last) {
  if (!state.day.photos.length) throw new Error("There is no photo to select.");
  return { first: state.day.photos[first].id, last: state.day.photos[last].id };
}

const label = (kind, value, span = photos()) => enter("label", { kind, value, ...span });

export function interacting(value) {
  if (state.item?.kind === "track") return enter("track", { track: state.item.id, value });
  if (value === "no") return label("interacting", value);
  return edit("add", null, photos(), state.first, state.last);
}

/** The interactions among the selected photos or, in a track or an event, the one that is shown. */
function ofInteractions() {
  const isMet = ({ first, last }) => first <= state.last && state.first <= last;
  const shown = interaction(state.item ? undefined : itemsOf("interaction").find(isMet));
  return state.item ? photos(shown.first, shown.last) : photos();
}

export const category = (value) => label("category", value, ofInteractions());

/** The three social contexts that are not an interaction. */
export const otherContexts = () =>
  state.day.subjects[0].answers.filter(({ value }) => value !== "interacting");
const asChoice = ({ value, text, meaning }) => ({ value, caption: text, note: meaning });

export async function socialContext() {
  const chosen = await askChoice({
    title: "The wearer is not interacting. Who is near?",
    hint: "Arrows choose, Enter saves. It applies to the selected photos.",
    choices: otherContexts().map(asChoice),
  });
  if (chosen) await label("social_context", chosen.value);
}

export async function confirm() {
  if (!state.item) throw new Error("First select a track, an interaction or an event.");
  if (!(await enter("confirm", { item: state.item.id }))) say("Already answered, and kept.");
  selectItem(nextUnanswered());
}

/** The activity as it is stored, with the group that a coder gave it; null if it has none. */
const known = async (name) => (await request("activity", { ...where, name })).known;

export async function askActivity() {
  const offers = Object.entries(state.day.activities).map(([name, group]) => [
    name,
    group ?? "no score",
  ]);
  const name = await askText({ title: "Which activity?", hint: "Type or pick a name.", offers });
  return name && ((await known(name)) ?? (await grouped(name)));
}

export async function activity() {
  const value = await askActivity();
  if (value) await label("activity", value);
}

async function grouped(name) {
  const choices = state.day.groups.map((group) => ({ caption: group, value: `${name} (${group})` }));
  const chosen = await askChoice({
    title: `“${name}” is new. Which group is it in?`,
    hint: "The lifestyle score knows only these. Press a first letter, then Enter.",
    choices: [...choices, { caption: "none: leave it out of the score", value: name }],
    unforeseen: true,
  });
  return chosen?.value;
}

export async function cohesion() {
  const chosen = await askChoice({
    title: "How cohesive is the group?",
    hint: "Press 0 to 3, then Enter. It applies to the selected photos.",
    choices: COHESION.map((caption) => ({ caption })),
  });
  if (chosen) await label("cohesion", chosen.caption[0]);
}

export async function question() {
  const chosen = await askChoice({
    title: "What do the selected photos show?",
    hint: "Arrows choose, Enter saves.",
    choices: state.day.subjects
      .filter(({ kind }) => !["social_context", "activity"].includes(kind))
      .flatMap(({ kind, answers }) =>
        answers.map(({ value, text }) => ({ kind, value, caption: `${kind}: ${text}` })),
      ),
  });
  if (chosen) await label(chosen.kind, chosen.value);
}

export async function exclude() {
  await enter("exclude", photos());
  // Otherwise the rest of an item that was cut would be selected, ready for a second press.
  selectSpan(state.first, state.first);
}

/** Then selects the interaction that now lies from `first` to `last`. */
async function edit(path, item, body, first = item.first, last = item.last) {
  await enter(path, { interaction: item?.id, ...body });
  const now = itemsOf("interaction").find((it) => it.first <= last && first <= it.last);
  if (now) selectItem(now, clamp(state.cursor, now.first, now.last));
}

function interaction(item = interactionAt(state.cursor)) {
  if (!item)
    throw new Error("There is no interaction here. To add one, select its photos and press y.");
  return item;
}

export const move = (item, first, last) => edit("move", item, photos(first, last), first, last);

export function beginHere() {
  const item = interactionAt(state.cursor);
  if (item) return move(item, state.cursor, item.last);
  select({ start: photos(state.cursor, state.cursor).first });
  say("Nothing is saved yet. Go to the new interaction's last photo and press e.", "waiting");
}

/** Ends a new interaction, or the one that is shown, or lengthens the one selected just before. */
export function endHere() {
  const { cursor } = state;
  if (state.start) {
    const first = indexOf(state.start);
    if (cursor < first) throw new Error("An interaction cannot end before it begins.");
    return edit("add", null, photos(first, cursor), first, cursor);
  }
  const item = itemsOf("interaction").findLast(({ first }) => first <= cursor);
  if (item && (cursor <= item.last || item.id === state.interaction))
    return move(item, item.first, cursor);
  throw new Error("There is no interaction here. To add one, first press b on its first photo.");
}

export function cut() {
  const item = interaction();
  return edit("cut", item, photos(state.cursor, item.last), state.cursor);
}

export const join = () => edit("join", interaction(), {});

export const askHeadCount = (buttons = [..."12345678"]) =>
  askText({
    title: "With how many people?",
    hint: "Not counting the wearer. Their faces need not show. Click or type a number.",
    pattern: "\\s*[1-9]\\d{0,2}\\s*",
    buttons,
  });

export async function headCount() {
  const span = ofInteractions();
  const value = await askHeadCount();
  if (value) await label("people", value, span);
}

export async function whoWasThere() {
  const item = interaction();
  const people = await request("acquaintances", { ...where, photo: photos(item.first).first });
  if (!people.length)
    throw new Error("No face of this wearer's people is known; h gives a head count.");
  const chosen = await askChoice({
    title: "Who was in this interaction?",
    hint: "Arrows move, Space ticks, Enter saves. For people whose face is never seen, h counts heads.",
    several: true,
    choices: people.map(({ id, face }) => ({
      caption: id,
      image: faceImage(where.participant, face),
      checked: item.people.includes(id),
    })),
  });
  if (chosen) await edit("attend", item, { people: chosen.map(({ caption }) => caption) });
}

export async function finish() {
  const { blind, progress } = state.day;
  const shown = {
    value: "as_shown",
    caption: "right as shown",
    note: "Confirms the model's answers, with each interaction's category and head count.",
  };
  const plain = {
    value: "not_interacting",
    caption: "not interacting",
    note: "Without saying who was near",
  };
  const choices = [...(blind ? [] : [shown]), plain, ...otherContexts().map(asChoice)];
  const overrides = " Every answer but the first removes the interactions that you have not coded.";
  const chosen = await askChoice({
    title: `Finish the day. The ${count(progress.uncoded, "uncoded photo")}:`,
    hint: `Only for a day that you have looked through.${blind ? "" : overrides}`,
    choices: choices.map((choice, index) => ({ ...choice, checked: !index })),
  });
  if (!chosen) return;
  const entry = await enter("finish", { rest: chosen.value });
  const saved = entry ? `Saved: the uncoded photos are ${words(chosen.value)}.` : "Nothing to change.";
  const interactions = count(itemsOf("interaction").length, "interaction");
  say(`${saved} The day has ${interactions} and is ${state.day.progress.done ? "done" : "not done yet"}.`);
}
