// The people on the People page, what is ticked, and the entries that change them.
import { askStatus, askText } from "./dialogs.js";
import { Entries } from "./entries.js";
import { byId, clamp, request } from "./page.js";

const MORE_PEOPLE = 30;
const MORE_FACES = 100;

export const state = {
  participant: new URLSearchParams(location.search).get("participant") ?? byId("participant").value,
  count: MORE_PEOPLE,
  unidentified: false,
  listing: { people: [], total: 0, relationships: [], unidentified_faces: 0 },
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
  at = clamp(at, 0, state.listing.people.length - 1);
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
    person.least_alike = await request("people/faces", query);
  }
  const at = listing.people.findIndex(({ id }) => id === current()?.id || merged.includes(id));
  state.listing = listing;
  state.at = clamp(at < 0 ? state.at : at, 0, listing.people.length - 1);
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

const entries = new Entries({ participant: state.participant }, (saved) => {
  if (saved) Object.assign(state, { tile: -1, faces: new Set(), ticked: new Set() });
  return load(saved?.people);
});

export const undo = () => entries.undo();
export const mark = (status) => entries.enter("mark", { status, person: current().id });
export const relate = (value) => entries.enter("people/relationship", { person: current().id, value });

export async function relateInOtherWords() {
  const value = await askText({
    title: `What is ${current().id} to the wearer?`,
    hint: "A word in lower case, such as neighbour. Do not enter anyone's name.",
    offers: state.listing.relationships.map((word) => [word, ""]),
  });
  if (value) await relate(value);
}

/** Splits off the ticked faces or, with `wholeDays`, all the person's faces on their days. */
export async function takeOut(wholeDays) {
  if (!state.faces.size) throw new Error("First tick the faces that show someone else.");
  const ticked = tilesOf(current()).filter(({ id }) => state.faces.has(id));
  const days = wholeDays ? ticked.map(({ day }) => day) : [];
  await entries.enter("split", { person: current().id, others: [...state.faces], days });
}

export async function merge() {
  const people = [...new Set([current().id, ...state.ticked])];
  if (people.length < 2) throw new Error("First tick a suggestion, or another person's box.");
  // Whoever is not on the page was suggested, and only real people are.
  const statusOf = (id) => state.listing.people.find((it) => it.id === id)?.status ?? "person";
  const merged = people.map((id) => ({ id, status: statusOf(id) }));
  const agreed = new Set(people.map(statusOf)).size === 1 ? {} : await askStatus(...merged);
  if (agreed) await entries.enter("merge", { people, status: agreed.status });
}
