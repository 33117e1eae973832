// A participant looks through their own photos, and removes any that they wish.
import { ask } from "./dialogs.js";
import { byId, count, dayName, option, request, save, say } from "./page.js";
import { PhotoGrid } from "./photo-grid.js";
import { enqueue, unlessBusy } from "./queue.js";

const OPPOSITE = { exclude: "restore", restore: "exclude" };

let days = [];
let day = null;
let photos = [];
const opened = new Set();
/** The changes that Undo can take back, the latest last. */
const changes = [];

const grid = new PhotoGrid(byId("own"), {
  select: "many",
  width: Math.min(230, innerWidth / 2 - 10),
  decorate: (tile, photo) => tile.classList.toggle("removed", photo.excluded),
  onSelect: drawButtons,
});
const selected = (excluded) => grid.selected.filter((photo) => photo.excluded === excluded);
const position = () => days.findIndex((it) => it.day === day);
const total = (name) => days.reduce((sum, it) => sum + it[name], 0);

/** The photos from the first selected one to the last. */
function selectedSpan() {
  const chosen = grid.selected;
  return photos.slice(photos.indexOf(chosen[0]), photos.indexOf(chosen.at(-1)) + 1);
}

function drawButtons() {
  const [kept, removed] = [selected(false).length, selected(true).length];
  byId("remove").textContent = kept ? `Remove ${count(kept, "photo")}` : "Remove photos";
  byId("remove").disabled = !kept;
  byId("restore").textContent = `Put back ${count(removed, "photo")}`;
  byId("restore").hidden = !removed;
  byId("all").hidden = kept + removed > 0;
  byId("clear").hidden = kept + removed === 0;
  byId("between").hidden = selectedSpan().length === kept + removed;
  byId("undo").hidden = !changes.length;
}

async function load(wanted = day) {
  days = await request("days");
  const isOther = wanted !== day;
  day = (days.find((it) => it.day === wanted) ?? days[0])?.day;
  photos = day ? await request("photos", { day }) : [];
  for (const photo of photos)
    Object.assign(photo, { participant: "", placeholder: photo.excluded ? "static/removed.svg" : null });
  opened.add(day);
  const title = (it, index) => `Day ${index + 1} of ${days.length}: ${dayName(it.day)}`;
  byId("day").replaceChildren(...days.map((it, index) => option(it.day, title(it, index))));
  byId("day").value = day;
  byId("previous").disabled = position() <= 0;
  byId("next").disabled = position() === days.length - 1;
  grid.show(photos);
  grid.select([]);
  if (isOther) grid.scrollTo(0);
  const { excluded = 0 } = days[position()] ?? {};
  say(`This day has ${count(photos.length, "photo")}${excluded ? `, ${excluded} removed` : ""}.`);
}

async function send(action, ids, onDay = day) {
  await save(action, {}, { photos: ids });
  const before = total("excluded");
  await load(onDay);
  const number = count(Math.abs(total("excluded") - before), "photo");
  say(`${number} ${action === "exclude" ? "removed" : "put back"}.`);
}

async function change(action) {
  const ids = selected(action === "restore").map(({ id }) => id);
  if (!ids.length) return;
  await send(action, ids);
  changes.push({ action, ids, day });
  drawButtons();
}

async function undo() {
  const last = changes.at(-1);
  await send(OPPOSITE[last.action], last.ids, last.day);
  changes.pop();
  drawButtons();
}

const confirmed = (question) => ask({ content: [], answer: () => true, ...question });

/** Someone who has selected photos may think that this has removed them. */
async function mayLeave() {
  const number = selected(false).length;
  if (!number) return true;
  const isWanted = await confirmed({
    title: `You have selected ${count(number, "photo")}, but not removed ${number > 1 ? "them" : "it"}.`,
    hint: "To keep what you selected, press Cancel and then Unselect.",
    action: `Remove ${count(number, "photo")}`,
  });
  if (isWanted) await change("exclude");
  return isWanted;
}

async function goTo(wanted) {
  byId("day").value = day;
  if (await mayLeave()) await load(wanted);
}

async function finish() {
  if (!(await mayLeave())) return;
  const summary = `You have removed ${total("excluded")} of ${count(total("photos"), "photo")}.`;
  const unopened = days.filter((it) => !opened.has(it.day)).length;
  const isSure = await confirmed({
    title: unopened ? `You have not opened ${count(unopened, "day")}. Finish anyway?` : "Finish?",
    hint: `${summary} The researchers may then see and use all the others.`,
    action: "Yes, I have finished",
  });
  if (!isSure) return;
  await save("finish", {}, { day: days.at(-1).day });
  say("");
  byId("summary").textContent = summary;
  showThanks(true);
}

function showThanks(isShown) {
  document.body.classList.toggle("finished", isShown);
  byId("thanks").hidden = !isShown;
}

const ACTIONS = {
  previous: () => goTo(days[position() - 1].day),
  next: () => goTo(days[position() + 1].day),
  all: () => grid.select(photos),
  between: () => grid.select(selectedSpan()),
  clear: () => grid.select([]),
  remove: () => change("exclude"),
  restore: () => change("restore"),
  undo,
  finish,
  again: () => showThanks(false),
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = unlessBusy(action);
for (const id of ["previous", "next"]) byId(id).dataset.repeats = "";
byId("day").onchange = ({ target: { value } }) => enqueue(() => goTo(value));
enqueue(load);
