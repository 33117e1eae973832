// A whole day as a grid of photos: drag across some, then click what they show.
import { askActivity, askHeadCount, finish, otherContexts } from "./answers.js";
import { codedShare, drawDayHeader, followsGap, HistoryList, interactionDetails, spanStyle } from "./day-parts.js";
import { watchLake } from "./freshness.js";
import { address, byId, classes, count, el, isDialogOpen, words } from "./page.js";
import { PhotoGrid } from "./photo-grid.js";
import { enter, load, undo } from "./saving.js";
import { drawWith, interactionAt, itemsOf, state } from "./selection.js";
import { actionButton, enqueue } from "./queue.js";

const HEAD_COUNTS = [1, 2, 3, 4, 5];

let kind = "social_context";
/** For each photo, the run of equal answers that it is in. */
let runs = [];
const subject = () => state.day.subjects.find((it) => it.kind === kind);
const isSocialContext = () => kind === "social_context";

const history = new HistoryList(byId("history"));
const grid = new PhotoGrid(byId("photos"), { decorate, onSelect: drawSelected });
const windowMark = el("span", { className: "window" });

function goTo({ first, last }) {
  grid.select(state.day.photos.slice(first, last + 1));
  grid.scrollTo(first - grid.columns);
}

// The photos, each with its answer under it.

function decorate(tile, photo, index) {
  const run = runs[index];
  const interaction = isSocialContext() && run?.value === "interacting" && interactionAt(index);
  const span = interaction || run;
  const band = tile.querySelector(".run") ?? tile.appendChild(el("button", { tabIndex: -1 }));
  const isStart = index === run?.first || index === span?.first;
  const text = interaction ? interactionDetails(interaction) : words(run?.value ?? "");
  band.className = classes({ run: true, coded: run?.coded, start: isStart, none: !run });
  band.dataset.value = run?.value ?? "";
  band.style.setProperty("--hue", hue(run?.value));
  band.textContent = isStart || index % grid.columns === 0 ? `${run?.coded ? "✓ " : ""}${text}` : "";
  band.title = run ? `${text} (${run.coded ? "coded" : "model"}). Click to select it.` : "";
  band.disabled = !run;
  band.onclick = () => grid.select(state.day.photos.slice(span.first, span.last + 1));
  tile.classList.toggle("unusable", Boolean(photo.unusable));
  tile.classList.toggle("after-gap", followsGap(state.day.photos, index));
}

/** Neighbouring answers of a subject get far-apart colours. Social contexts have their own. */
const hue = (value) => (137 * subject().answers.findIndex((it) => it.value === value) + 570) % 360;

function drawOverview() {
  const bars = subject().runs.map(({ value, coded, ...span }) =>
    el("span", {
      className: classes({ run: true, coded }),
      dataset: { value },
      style: { ...spanStyle(state.day, span), "--hue": hue(value) },
    }),
  );
  byId("overview").replaceChildren(...bars, windowMark);
  const [first, after] = grid.inView;
  Object.assign(windowMark.style, spanStyle(state.day, { first, last: after - 1 }));
}

// The answers.

/** Takes the selection at the click, so that the coder can select more while it is saved. */
function answerButton(save, properties, ...content) {
  const onclick = () => {
    const { selected } = grid;
    grid.select([]);
    enqueue(async () => {
      const isSaved = await save({ first: selected[0].id, last: selected.at(-1).id }).catch(
        (error) => {
          grid.select(selected);
          throw error;
        },
      );
      if (isSaved === false) grid.select(selected);
    });
  };
  return el("button", { onclick, ...properties }, ...content);
}

function valueButton(kind, { value, text, meaning }) {
  return answerButton(
    (span) => enter("label", { kind, value, ...span }),
    { className: "answer", dataset: { value }, style: { "--hue": hue(value) } },
    el("b", {}, text),
    meaning && el("small", {}, meaning),
  );
}

/** For an answer that takes a dialog. Dismissing it leaves the photos selected. */
const asking = (ask, save) => async (span) => {
  const value = await ask();
  return value ? save(value, span) : false;
};

function interactionRow(category) {
  const add = (number, span) => enter("add", { category, count: number, ...span });
  const buttons = HEAD_COUNTS.map((number) => {
    const ariaLabel = `${category}, with ${number}`;
    return answerButton((span) => add(number, span), { ariaLabel, title: ariaLabel }, number);
  });
  const many = asking(() => askHeadCount(["6", "7", "8", "10", "15", "20", "30"]), add);
  const more = answerButton(many, { ariaLabel: `${category}, with more` }, "more");
  return el("div", { className: "counts" }, el("span", {}, category), ...buttons, more);
}

function answers() {
  const { answers } = subject();
  if (isSocialContext()) {
    const [{ meaning }] = answers;
    const interacting = el(
      "div",
      { className: "answer", dataset: { value: "interacting" } },
      el("b", {}, "interacting"),
      el("small", {}, `${meaning}. With how many?`),
      ...["informal", "formal"].map(interactionRow),
    );
    return [interacting, ...otherContexts().map((answer) => valueButton(kind, answer))];
  }
  const buttons = answers.map((answer) => valueButton(kind, answer));
  const save = (value, span) => enter("label", { kind: "activity", value, ...span });
  if (kind === "activity") buttons.push(answerButton(asking(askActivity, save), {}, "Another…"));
  return [el("div", { className: "short" }, ...buttons)];
}

function drawPanel() {
  const tabs = state.day.subjects.map((it) => {
    const onclick = () => {
      kind = it.kind;
      drawDay();
    };
    return el("button", { role: "tab", ariaSelected: String(it.kind === kind), onclick }, it.title);
  });
  byId("subjects").replaceChildren(...tabs);
  // Left alone if nothing changed, since a click that began on a replaced button would be lost.
  const shown = JSON.stringify([kind, subject().answers]);
  if (byId("answers").dataset.shown === shown) return;
  byId("answers").dataset.shown = shown;
  const exclude = answerButton((span) => enter("exclude", span), {}, "Exclude these photos");
  byId("answers").replaceChildren(...answers(), exclude);
}

function drawSelected() {
  const { selected } = grid;
  const clocks = new Set([selected[0], selected.at(-1)].map((photo) => photo?.clock.slice(0, 5)));
  const chosen = `${count(selected.length, "photo")}, ${[...clocks].join("–")}`;
  byId("selected").replaceChildren(
    el("b", {}, subject().question),
    el("small", {}, selected.length ? chosen : "First drag across the photos."),
    el("small", { id: "related" }, ...(selected.length && !state.day.blind ? related(selected[0]) : [])),
  );
  byId("answers").disabled = !selected.length;
}

/** Links to the search page, for a photo and its answer. */
function related(photo) {
  const { participant, photos } = state.day;
  const value = runs[photos.indexOf(photo)]?.value;
  const link = (query, text) => el("a", { href: address("search", query) }, text);
  const similar = link({ like: photo.id, of: participant }, "Similar photos");
  return value ? [similar, " · ", link({ kind, value, participant }, `All “${words(value)}”`)] : [similar];
}

// What to do next.

/** The first photos that are usable and have no coder's answer. */
function firstUncoded() {
  const { photos } = state.day;
  const first = photos.findIndex((photo, index) => !photo.unusable && !runs[index]?.coded);
  return first < 0 ? null : { first, last: first };
}

/** A sentence, and the buttons that help with it. */
function nextStep() {
  const { photos, progress, blind } = state.day;
  if (!photos.length) return ["No photo of this day may be shown: they are all withheld."];
  const uncoded = firstUncoded();
  const show = uncoded && el("button", { onclick: () => goTo(uncoded) }, "Go to the first uncoded");
  const how = "Drag across photos that belong together, then click an answer on the right.";
  const pale = blind ? "" : " Pale bands are the model's answers.";
  if (!isSocialContext()) return [uncoded ? how + pale : "Every photo has an answer to this.", show];
  const incomplete = itemsOf("interaction").find(({ id }) => progress.incomplete.includes(id));
  if (incomplete) {
    const clock = photos[incomplete.first].clock.slice(0, 5);
    const text = `The interaction at ${clock} still needs its category and head count.`;
    return [text, el("button", { onclick: () => goTo(incomplete) }, "Select it")];
  }
  if (progress.done) {
    const text = `This day is done, with ${count(itemsOf("interaction").length, "interaction")}.`;
    return [text, el("a", { href: "./" }, "Choose the next day")];
  }
  const rest = actionButton(finish, "Finish the day…");
  if (progress.uncoded === progress.usable) return [how + pale, rest];
  const left = `${count(progress.uncoded, "photo")} left.`;
  if (progress.uncoded === progress.awaiting_run)
    return [`${left} Someone in them was corrected: code them, or wait for the next run.`, show];
  return [`${left} Go on, or finish the day to give them all one answer.`, show, rest];
}

function drawDay() {
  const { day } = state;
  runs = [];
  for (const run of subject().runs)
    for (let index = run.first; index <= run.last; index++) runs[index] = run;
  drawDayHeader(day, "grid");
  drawPanel();
  grid.show(day.photos);
  history.show(day.history);
  drawOverview();
  const [text, ...buttons] = nextStep();
  byId("step").textContent = text;
  byId("shortcuts").replaceChildren(...buttons.filter(Boolean));
  byId("share").value = codedShare(day.progress);
  byId("guide").classList.toggle("done", day.progress.done && day.photos.length > 0);
}

byId("photos").addEventListener("scroll", drawOverview);
byId("overview").onclick = ({ clientX }) => {
  const { left, width } = byId("overview").getBoundingClientRect();
  grid.scrollTo(((clientX - left) / width) * state.day.photos.length - grid.columns);
};
byId("zoom").oninput = ({ target }) => grid.resize(Number(target.value));
document.addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey }) => {
  const isUndo = ctrlKey || metaKey ? key === "z" : key === "u";
  if (isUndo && !repeat && !isDialogOpen()) enqueue(() => undo());
});

drawWith({ drawDay, drawSelection() {} });
watchLake(() => enqueue(load));
enqueue(load);
