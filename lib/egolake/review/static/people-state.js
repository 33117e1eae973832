// The people on the page of people, what is ticked, and the entries that change them.
import { askStatus, askText } from "./dialogs.js";
import { request, say } from "./page.js";

const MORE_PEOPLE = 30;
const MORE_FACES = 100;

export const state = {
  participant: new URLSearchParams(location.search).get("participant"),
  count: MORE_PEOPLE,
  unidentified: false,
  listing: { people: [], total: 0, relationships: [], unidentified: {} },
  /** The place of the current person in the list, and of the tile that has the keyboard. */
  at: 0,
  tile: -1,
  /** Ticked faces are all the current person's. Ticked people stay ticked from row to row. */
  faces: new Set(),
  ticked: new Set(),
  /** How many faces are shown of the people who were opened. */
  opened: new Map(),
};

export const current = () => state.listing.people[state.at];
export const tilesOf = (person) => [...person.typical, ...person.least_alike, ...person.suggestions];
export const isSuggestion = (tile) => "faces" in tile;
export const ticksFor = (tile) => (isSuggestion(tile) ? state.ticked : state.faces);
export const toggle = (ticks, id) => ticks.delete(id) || ticks.add(id);

export function goTo(at) {
  at = Math.max(0, Math.min(at, state.listing.people.length - 1));
  if (at !== state.at) Object.assign(state, { at, tile: -1, faces: new Set() });
}

export async function step(by) {
  if (state.at + by >= state.listing.people.length) await showMorePeople();
  goTo(state.at + by);
}

/** The current person stays current or, if their id is gone, one of `merged` becomes so. */
export async function load(merged = []) {
  const { participant, count, unidentified } = state;
  const listing = await request("people", { participant, count, unidentified }).catch((error) => {
    // The faces on the page may be why it was refused, as when their wearer has withdrawn.
    if (error.isRefusal) state.listing.people = [];
    throw error;
  });
  for (const person of listing.people.filter(({ id }) => state.opened.has(id))) {
    const query = { participant, person: person.id, count: state.opened.get(person.id) };
    person.least_alike = await request("faces", query);
  }
  const at = listing.people.findIndex(({ id }) => id === current()?.id || merged.includes(id));
  state.listing = listing;
  state.at = Math.max(0, Math.min(at < 0 ? state.at : at, listing.people.length - 1));
}

export async function showMorePeople() {
  if (state.count >= state.listing.total) return;
  state.count += MORE_PEOPLE;
  await load();
}

export async function showMoreFaces() {
  const { id } = current();
  state.opened.set(id, (state.opened.get(id) ?? 0) + MORE_FACES);
  await load();
}

const ownKey = () => `entries on the people of ${state.participant}`;
const ownEntries = () => JSON.parse(sessionStorage.getItem(ownKey()) ?? "[]");
const remember = (ids) => sessionStorage.setItem(ownKey(), JSON.stringify(ids));

async function enter(path, body) {
  say("Saving…", "waiting");
  const { entry, message } = await request(path, { participant: state.participant }, body).catch(
    (error) => {
      const outcome = error.isRefusal ? "Not saved." : "It is not known if this was saved.";
      throw Object.assign(error, { message: `${outcome} ${error.message}` });
    },
  );
  if (entry) remember([...ownEntries(), entry]);
  Object.assign(state, { tile: -1, faces: new Set(), ticked: new Set() });
  await load(body.people);
  say(message);
}

export async function undo() {
  const entries = ownEntries();
  if (!entries.length) throw new Error("This tab has entered nothing for this participant.");
  const entry = entries.pop();
  remember(entries);
  await enter("undo", { entry }).catch((error) => {
    if (!error.isRefusal) remember([...entries, entry]);
    throw error;
  });
}

export const mark = (kind) => enter("mark", { kind, person: current().id });
export const relate = (value) => enter("relationship", { person: current().id, value });

export async function relateInOtherWords() {
  const value = await askText({
    title: `What is ${current().id} to the wearer?`,
    hint: "A word in lower case, such as neighbour. Do not enter anyone's name.",
    offers: state.listing.relationships.map((word) => [word, ""]),
  });
  if (value) await relate(value);
}

/** `path` is split for the ticked faces alone, or split-days for all the faces of their days. */
export async function takeOut(path) {
  if (!state.faces.size) throw new Error("First tick the faces that show someone else.");
  await enter(path, { person: current().id, others: [...state.faces] });
}

export async function merge() {
  const people = [...new Set([current().id, ...state.ticked])];
  if (people.length < 2) throw new Error("First tick a suggestion, or another person's box.");
  // Whoever is not on the page was suggested, and only real people are.
  const statusOf = (id) => state.listing.people.find((it) => it.id === id)?.status ?? "person";
  const merged = people.map((id) => ({ id, status: statusOf(id) }));
  const agreed = new Set(people.map(statusOf)).size === 1 ? {} : await askStatus(...merged);
  if (agreed) await enter("merge", { people, status: agreed.status });
}
