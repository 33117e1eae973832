// Sends a day's entries, and takes back those that this tab has made.
import { request, say } from "./page.js";
import { show, state } from "./selection.js";

export const where = Object.fromEntries(new URLSearchParams(location.search));

const OWN = `entries of ${where.participant} ${where.day}`;
const ownEntries = () => JSON.parse(sessionStorage.getItem(OWN) ?? "[]");
const remember = (ids) => sessionStorage.setItem(OWN, JSON.stringify(ids));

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

export async function enter(path, body) {
  if (!state.day) throw new Error("This day could not be loaded.");
  say("Saving…", "waiting");
  const { version, blind } = state.day;
  const { entry, message } = await request(path, where, { version, blind, ...body }).catch(
    async (error) => {
      if (!error.isRefusal) throw new Error(`It is not known if this was saved. ${error.message}`);
      await load().catch(() => {});
      throw new Error(`Not saved. ${error.message}`);
    },
  );
  const standing = ownEntries().filter((id) => id !== body.entry);
  remember(entry ? [...standing, entry] : standing);
  await load().catch((error) => {
    throw new Error(`Saved, but the page is out of date. ${error.message}`);
  });
  say(message);
}

/** Without an id it undoes this tab's latest entry or, if that fails, nothing. */
export async function undo(entry = ownEntries().at(-1)) {
  if (!entry)
    throw new Error("This tab has entered nothing on this day. Older entries: click Undo.");
  await enter("undo", { entry }).catch((error) => {
    const isGone = !state.day.history.some(({ id }) => id === entry);
    if (isGone && error.message.startsWith("Not saved"))
      remember(ownEntries().filter((id) => id !== entry));
    throw error;
  });
}
