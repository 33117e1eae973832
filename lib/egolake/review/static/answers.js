// What a coder says of photos, tracks and interactions.
import { askChoice, askText } from "./dialogs.js";
import { count, faceImage, request, say } from "./page.js";
import { enter, where } from "./saving.js";
import {
  interactionAt,
  itemsOf,
  nextUnanswered,
  selectItem,
  selectSpan,
  state,
} from "./selection.js";

const ASKED = { track: "interacting", interaction: "category", event: "activity" };
const COHESION = ["0 none", "1 weak", "2 fair", "3 strong"];

export function photos(first = state.first, last = state.last) {
  if (!state.day.photos.length) throw new Error("There is no photo to select.");
  return { first: state.day.photos[first].id, last: state.day.photos[last].id };
}

function moveOn() {
  // A blind coder has no queue, and more to say of what was just added.
  if (!state.day.blind) selectItem(nextUnanswered());
}

/** `only_open` leaves out whatever a coder has answered. */
export async function label(kind, value, only_open = false) {
  const { item } = state;
  if (kind !== "interacting") await enter("label", { kind, value, only_open, ...photos() });
  else if (item?.kind === "track") await enter("track", { track: item.id, value, only_open });
  else if (value === "no") await enter("label", { kind, value, ...photos() });
  else return edit("add", null, photos(), state.first, state.last);
  if (ASKED[item?.kind] === kind) moveOn();
}

export async function agree() {
  const { item } = state;
  if (item?.kind === "interaction") await enter("confirm", { interaction: item.id });
  else if (item?.answer) say(`Kept: ${item.answer}`);
  else if (!item?.guess) throw new Error("The models have no answer here to confirm.");
  else {
    const value = item.kind === "event" ? await known(item.guess) : null;
    return label(ASKED[item.kind], value ?? item.guess, true);
  }
  moveOn();
}

/** The activity as it is stored, with the group that a coder gave it; null if it has none. */
const known = async (name) => (await request("activity", { ...where, name })).known;

export async function activity() {
  const offers = Object.entries(state.day.activities).map(([name, group]) => [
    name,
    group ?? "no score",
  ]);
  const name = await askText({ title: "Which activity?", hint: "Type or pick a name.", offers });
  if (!name) return;
  const value = (await known(name)) ?? (await grouped(name));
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
    hint: "Press 0 to 3, then Enter. It counts for the selected photos.",
    choices: COHESION.map((caption) => ({ caption })),
  });
  if (chosen) await label("cohesion", chosen.caption[0]);
}

export async function question() {
  const chosen = await askChoice({
    title: "What do the selected photos show?",
    hint: "Arrows choose, Enter saves.",
    choices: state.day.questions.map((it) => ({ ...it, caption: `${it.kind}: ${it.value}` })),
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
  if (now) selectItem(now, Math.max(now.first, Math.min(state.cursor, now.last)));
}

function interaction(item = interactionAt(state.cursor)) {
  if (!item)
    throw new Error("There is no interaction here. To add one, select its photos and press y.");
  return item;
}

export const move = (item, first, last) => edit("move", item, photos(first, last), first, last);

export function beginHere() {
  const item = interaction(itemsOf("interaction").find(({ last }) => state.cursor <= last));
  return move(item, state.cursor, item.last);
}

export function endHere() {
  const item = interaction(itemsOf("interaction").findLast(({ first }) => first <= state.cursor));
  return move(item, item.first, state.cursor);
}

export function cut() {
  const item = interaction();
  return edit("cut", item, photos(state.cursor, item.last), state.cursor);
}

export const join = () => edit("join", interaction(), {});

export async function headCount() {
  const { first, last } = interaction();
  const value = await askText({
    title: "With how many people?",
    hint: "Not counting the wearer. Their faces need not show.",
    pattern: "\\s*[1-9]\\d{0,2}\\s*",
  });
  if (value) await enter("label", { kind: "people", value, ...photos(first, last) });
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
  const unchecked = itemsOf("interaction").filter(({ source }) => source === "model").length;
  const alone = {
    caption: "alone for the rest of the day",
    note: unchecked ? `Removes ${count(unchecked, "interaction")} that only the models found.` : "",
  };
  const shown = {
    caption: "right as shown",
    note: "Confirms every interaction, with its category and head count, and alone between them.",
  };
  const chosen = await askChoice({
    title: "Finish this day",
    hint: "Only for a day that you have looked through. Validation uses coded time alone.",
    choices: state.day.blind ? [{ ...alone, checked: true }] : [{ ...shown, checked: true }, alone],
  });
  if (chosen) await enter("finish", { models_are_right: chosen.caption === shown.caption });
}
