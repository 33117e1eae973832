// Teaching a question: the coder clicks the wrong answers on a screen, and confirms the rest.
import { enlarge } from "./enlarge.js";
import { count, el, isCover, onKey, request, save, say, words } from "./page.js";
import { card, cards, fill, select, where } from "./search-parts.js";
import { unlessBusy } from "./queue.js";

const SKIP = "";
const ENOUGH = 50;
const shellWord = (text) => (/^[\w-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** With two answers a click gives the other one. With more it opens the list. */
function askedCard(photo, photos, answers) {
  const options = [...answers.map(({ value, text }) => [value, text]), [SKIP, "cannot tell"]];
  const choice = select({ ariaLabel: "Answer", onchange: mark }, options, photo.guess);
  const larger = el("button", { onclick: () => enlarge(photos, photos.indexOf(photo)) }, "Enlarge");
  const node = card(photo, correct, choice, larger);
  node.classList.add("asked");
  photo.value = photo.guess;

  function correct() {
    if (answers.length > 2) return choice.showPicker();
    choice.value = answers.find(({ value }) => value !== choice.value).value;
    mark();
  }
  function mark() {
    photo.value = choice.value;
    choice.blur();
    node.classList.toggle("skipped", photo.value === SKIP);
    node.classList.toggle("corrected", ![SKIP, photo.guess].includes(photo.value));
  }
  return node;
}

export async function showTeaching({ question, participant }, questions) {
  const options = questions.map(({ kind, title }) => [kind, title]);
  fill("fields", el("label", {}, "Question ", select({ name: "question" }, options, question)));
  const { answers, title } = questions.find(({ kind }) => kind === question) ?? {};
  const skipped = [];
  /** For each screen that this tab has saved, its entries. */
  const saved = [];
  let photos = [];

  // Nothing is queued, since a second press would confirm photos that the coder has not seen.
  const button = (action, text, className = "") => el("button", { className, onclick: unlessBusy(action) }, text);

  async function show() {
    photos = [];
    fill("found");
    fill("actions");
    const screen = await request("search/screen", {}, { question, participant, skipped });
    photos = answers.flatMap(({ value }) => screen.photos.filter(({ guess }) => guess === value));
    for (const photo of photos) photo.caption = where(photo);
    const groups = answers.flatMap(({ value, text }) => {
      const own = photos.filter(({ guess }) => guess === value);
      const shown = own.map((photo) => askedCard(photo, photos, answers));
      return own.length ? [el("h2", {}, `${title}: ${text}`), cards(shown)] : [];
    });
    const total = Object.values(screen.counts).reduce((sum, n) => sum + n, 0);
    const each = answers.map(({ value }) => `${screen.counts[value]} ${words(value)}`).join(", ");
    const next = `egolake train ${shellWord(question)}`;
    fill("lead", photos.length ? "Click each photo that is under the wrong answer, then confirm the screen." : "No photo is left to ask about.");
    fill("found", ...groups);
    fill(
      "actions",
      photos.length && button(confirm, "Confirm these answers (Enter)", "main"),
      saved.length && button(undo, "Undo the last screen"),
      el("span", { id: "taught" }, `${count(total, "labelled photo")}: ${each}.`),
      el("small", {}, total < ENOUGH ? `Aim for ${ENOUGH} or more.` : `To put them to use, run “${next}”, then promote it.`),
    );
    scrollTo(0, 0);
  }

  async function confirm() {
    await Promise.all([...document.images].map((image) => image.decode().catch(() => {})));
    // A photo that is still covered, or could not be loaded, has not been checked.
    const isSeen = (image) => image.naturalWidth > 0 && !isCover(image);
    const imageOf = ({ id }) => document.querySelector(`[data-photo="${id}"] img`);
    const given = photos.filter((photo) => photo.value !== SKIP && isSeen(imageOf(photo)));
    const entries = await save("search/answers", {}, { question, photos: given });
    skipped.push(...photos.filter((photo) => !given.includes(photo)).map(({ id }) => id));
    saved.push(entries);
    const corrected = given.filter(({ value, guess }) => value !== guess).length;
    say(`Saved ${count(given.length, "label")}, of which you corrected ${corrected}.`);
    await show();
  }

  async function undo() {
    await save("search/undo", {}, { entries: saved.at(-1) });
    saved.pop();
    say("The last screen's labels are deleted.");
    await show();
  }

  onKey((key, { repeat, target }) => {
    const main = document.querySelector("#actions .main");
    if (key !== "Enter" || repeat || target !== document.body || !main) return;
    // The button comes after the last photo, so that none is confirmed without having been in view.
    if (main.getBoundingClientRect().top < innerHeight) main.click();
    else main.scrollIntoView();
  });
  await show();
}
