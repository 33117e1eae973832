// Sampled moments, one at a time. One click or key answers each.
import { enlarge } from "./enlarge.js";
import { watchLake } from "./freshness.js";
import { byId, count, el, onKey, option, photoAddress, request, save, say, words } from "./page.js";
import { enqueue, unlessBusy } from "./queue.js";

const KEYS = "123456789abcdefghijklmopqrtvwxz";

let sample;
/** The position of the moment that is shown. */
let at;
/** For each answer or skip of this tab, the moment's position and the entry's id, if any. */
const steps = [];
const actions = new Map();
const views = new Map();

const nextOpen = (from) => sample.moments.findIndex(({ coded }, index) => index >= from && !coded);
const where = ({ participant_id: participant, photo_id: photo }) => ({ participant, photo });

function offset(seconds) {
  const length = Math.round(Math.abs(seconds));
  const text = length < 100 ? `${length} s` : `${Math.round(length / 60)} min`;
  return `${text} ${seconds < 0 ? "before" : "after"}`;
}

/** The moment's elements, once its photo has loaded. Null if the photo may not be shown. */
async function build(moment) {
  const { participant, photo: id } = where(moment);
  const { clock, photos } = await request("moment", where(moment));
  const own = photos.findIndex((photo) => photo.id === id);
  if (own < 0) return null;
  for (const photo of photos) {
    const caption = photo.id === id ? `This moment, ${clock}` : offset(photo.seconds);
    Object.assign(photo, { participant, caption });
  }
  const image = (index, size) =>
    el("img", {
      alt: photos[index].caption,
      src: photoAddress(photos[index], size),
      onclick: () => enlarge(photos, index),
    });
  const large = image(own, "large");
  large.dataset.photo = id;
  const around = photos.map(({ caption }, index) =>
    el("div", { className: index === own ? "own" : "" }, image(index, "small"), caption),
  );
  await large.decode().catch(() => (large.alt = "This photo cannot be read. Skip it."));
  return { large, around };
}

function view(index) {
  if (!views.has(index)) views.set(index, build(sample.moments[index]));
  return views.get(index);
}

/** Shows the first uncoded moment from this position on, and loads the one after it. */
async function showFrom(from) {
  let shown = null;
  byId("answers").disabled = true;
  for (at = nextOpen(from); at >= 0 && !(shown = await view(at)); at = nextOpen(at + 1))
    sample.moments[at].isWithheld = true;
  views.delete(at);
  byId("moment").replaceChildren(shown?.large ?? "");
  byId("around").replaceChildren(...(shown?.around ?? []));
  byId("answers").disabled = false;
  drawProgress();
  const next = at < 0 ? -1 : nextOpen(at + 1);
  if (next >= 0) view(next).catch(() => views.delete(next));
}

function drawProgress() {
  const moments = sample.moments.filter(({ isWithheld }) => !isWithheld);
  const coded = moments.filter((moment) => moment.coded).length;
  byId("share").value = coded / Math.max(moments.length, 1);
  byId("count").textContent = `${coded} of ${count(moments.length, "moment")} coded`;
  byId("answers").hidden = at < 0;
  byId("question").textContent = at < 0 ? "You have reached the end." : sample.subject.question;
  byId("hint").textContent =
    at < 0
      ? "“egolake validate” now compares your answers with the models'."
      : "Answer for the large photo. The small ones were taken just before and after it.";
  const skipped = at < 0 && moments.length - coded;
  byId("more").replaceChildren(
    steps.length ? button("u", back, "Back: undo the last one") : "",
    skipped ? button("r", () => showFrom(0), `Show the ${skipped} skipped again`) : "",
  );
}

async function answer(kind, value) {
  const moment = sample.moments[at];
  const { participant, photo } = where(moment);
  const { entry, message } = await save("moment", { participant }, { photo, kind, value });
  moment.coded = true;
  steps.push({ index: at, entry });
  say(message);
  await showFrom(at + 1);
}

function skip() {
  steps.push({ index: at });
  say("Skipped. Nothing was stored.", "waiting");
  return showFrom(at + 1);
}

async function back() {
  const { index, entry } = steps.at(-1);
  const moment = sample.moments[index];
  say(entry ? (await save("undo", where(moment), { entry })).message : "");
  steps.pop();
  moment.coded = false;
  await showFrom(index);
}

/** Nothing is queued, since a key that is typed ahead would answer for a photo not yet seen. */
function button(key, action, text, meaning = null) {
  const onclick = unlessBusy(action);
  const label = el("b", {}, key && el("kbd", {}, key), text);
  const node = el("button", { className: "answer", onclick }, label, meaning && el("small", {}, meaning));
  actions.set(key, node);
  return node;
}

function drawAnswers() {
  const { kind, answers, needs_interaction: needsInteraction } = sample.subject;
  const isYesNo = answers.every(({ value }) => ["yes", "no"].includes(value));
  const isShort = answers.every(({ value }) => /^\d$/.test(value));
  const buttons = answers.map(({ value, text, meaning }, index) => {
    const key = isYesNo || isShort ? value[0] : (KEYS[index] ?? null);
    const node = button(key, () => answer(kind, value), text, meaning || null);
    node.dataset.value = value;
    return node;
  });
  if (needsInteraction) buttons.push(button("n", () => answer("interacting", "no"), "not interacting"));
  const list = el("div", { className: answers.length > 6 ? "short" : "long" }, ...buttons);
  byId("answers").replaceChildren(list, button("s", skip, "cannot tell: skip"));
}

onKey((key, { repeat }) => {
  if (!repeat && actions.get(key)?.checkVisibility()) actions.get(key).click();
});

watchLake();
enqueue(async () => {
  sample = await request("moments", new URLSearchParams(location.search));
  if (!sample.subject) {
    byId("question").textContent = "No moments have been sampled.";
    byId("hint").textContent = "Draw some with “egolake sample --moments 400”, then reload this page.";
    return;
  }
  byId("subject").append(...sample.subjects.map((kind) => option(kind, words(kind))));
  byId("subject").value = sample.subject.kind;
  byId("subject").onchange = ({ target }) => (location.search = new URLSearchParams({ subject: target.value }));
  byId("choice").hidden = byId("subject").length < 2;
  drawAnswers();
  await showFrom(0);
});
