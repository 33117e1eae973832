// Sends entries, and takes back those of this tab.
import { request, say } from "./page.js";
import { show, state } from "./selection.js";

export const where = Object.fromEntries(new URLSearchParams(location.search));

const OWN = `entries of ${where.participant} ${where.day}`;
const ownEntries = () => JSON.parse(sessionStorage.getItem(OWN) ?? "[]");

export const load = async () => show(await request("day", where));

async function send(path, body) {
  say("Saving…", "waiting");
  const { entry } = await request(path, where, { version: state.day.version, ...body }).catch(
    async (error) => {
      if (!error.isRefusal) throw new Error(`It is not known if this was saved. ${error.message}`);
      await load().catch(() => {});
      throw new Error(`Not saved. ${error.message}`);
    },
  );
  if (entry) sessionStorage.setItem(OWN, JSON.stringify([...ownEntries(), entry]));
  await load().catch((error) => {
    throw new Error(`Saved, but the page is out of date. ${error.message}`);
  });
  return entry;
}

const told = ({ text, about }) => `${text} (${about})`;

export async function enter(path, body) {
  const id = await send(path, body);
  const entry = state.day.history.find((each) => each.id === id);
  say(entry ? `Saved: ${told(entry)}` : "Nothing to change.");
}

export async function undo(entry = latestOwn()) {
  if (!entry)
    throw new Error("This tab has entered nothing on this day. Older entries: click Undo.");
  await send("undo", { entry: entry.id });
  say(`Undone: ${told(entry)}`);
}

function latestOwn() {
  const standing = ownEntries().map((id) => state.day.history.find((entry) => entry.id === id));
  return standing.findLast(Boolean);
}
