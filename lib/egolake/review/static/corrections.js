// Corrections to people, as the timeline page asks for them.
import { askChoice, askStatus } from "./dialogs.js";
import { count, faceImage, request, STATUSES } from "./page.js";
import { enter, where } from "./saving.js";
import { indexOf, selectFace, selectSpan, state } from "./selection.js";

function selected() {
  if (state.person === null) throw new Error("Choose a person first: a face, or its number.");
  return state.day.people.find(({ id }) => id === state.person);
}

const withImage = (row) => ({ ...row, image: faceImage(where.participant, row.face) });

export async function mark(status) {
  const { id: person } = selected();
  const scopes = [
    { caption: "this track", track: state.item.id, checked: !state.isWholePerson },
    { caption: `all of ${person}`, track: "", checked: state.isWholePerson },
  ];
  for (const scope of scopes) {
    const marked = await request("scope", { ...where, person, track: scope.track });
    const faces = `${count(marked.faces, "face")} on ${count(marked.days, "day")}`;
    scope.note = `${faces}, in ${count(marked.interactions, "interaction")}`;
  }
  const chosen = await askChoice({
    title: `Mark as ${STATUSES[status]}`,
    hint: "The next run applies it. Arrows choose, Enter marks.",
    choices: scopes[0].note === scopes[1].note ? [{ ...scopes[1], checked: true }] : scopes,
  });
  if (chosen) await enter("mark", { status, person, track: chosen.track });
}

export async function merge() {
  const one = selected();
  const others = await request("lookalikes", { ...where, person: one.id });
  if (!others.length) throw new Error(`Nobody else can be ${one.id}.`);
  const other = await askChoice({
    title: `Who is the same as ${one.id} (${STATUSES[one.status]})?`,
    hint: "The most alike come first. Arrows choose, Enter merges.",
    reference: faceImage(where.participant, one.face),
    choices: others.map((row, index) =>
      withImage({ ...row, caption: row.id, note: STATUSES[row.status], checked: !index }),
    ),
  });
  const agreed = other && (one.status === other.status ? {} : await askStatus(one, other));
  if (agreed) await enter("merge", { people: [one.id, other.id], status: agreed.status });
}

/** Among the person's tracks or, given a track, among its faces. */
export async function split(track = "") {
  const { id: person } = selected();
  const parts = await request("parts", { ...where, person, track });
  if (!track && parts.length < 2) throw new Error(`${person} has one track; t splits a track.`);
  const chosen = await askChoice({
    title: `Which of these are someone other than ${person}?`,
    hint: `${track ? "This track's faces" : "Their tracks"}. Arrows move, Space ticks, Enter splits.`,
    several: true,
    choices: parts.map(withImage),
  });
  if (!chosen?.length) return;
  await enter("split", { person, others: chosen.map(({ id }) => id) });
  // The next key is most likely about those who were split off, and must not apply to the rest.
  const { face } = chosen.find((part) => indexOf(part.face.photo) >= 0) ?? {};
  if (!face) return selectSpan(state.cursor, state.cursor);
  const at = indexOf(face.photo);
  selectFace(
    state.day.photos[at].faces.findIndex(({ box }) => String(box) === face.box),
    at,
  );
  state.isWholePerson = true;
}
