// Loads a day, and sends its entries.
import { Entries } from "./entries.js";
import { request, say } from "./page.js";
import { show, state } from "./selection.js";

export const where = Object.fromEntries(new URLSearchParams(location.search));

export async function load() {
  if (!state.day) say("Loading…", "waiting");
  const day = await request("day", where).catch((error) => {
    // The photos on the page may be why it was refused, as when their wearer has withdrawn.
    if (error.isRefusal && state.day) show(emptied(state.day));
    throw error;
  });
  const { participant } = day;
  for (const photo of day.photos) Object.assign(photo, { participant, caption: photo.clock });
  if (!state.day) say("");
  show(day);
}

function emptied(day) {
  const lists = { photos: [], items: [], people: [], models: [], labels: [], excluded: [] };
  return { ...day, ...lists, subjects: day.subjects.map((it) => ({ ...it, runs: [] })) };
}

const entries = new Entries(where, load, (id) => state.day.history.some((it) => it.id === id));

export async function enter(path, body) {
  if (!state.day) throw new Error("This day could not be loaded.");
  const { version, blind } = state.day;
  return entries.enter(path, { version, blind, ...body });
}

export const undo = (entry) => entries.undo(entry);
