// Photos that match words or an example, best first.
import { enlarge } from "./enlarge.js";
import { address, el, photoAddress, request, say } from "./page.js";
import { card, cards, dayLink, fill, hidden, when, where } from "./search-parts.js";
import { actionButton } from "./queue.js";

const FIRST = 40;
const MOST = 1000;

/** The lines of study.yaml that turn these words into a question. */
function asQuestion(text) {
  const [name, phrase] = [text, `a photo of ${text}`].map((words) => JSON.stringify(words));
  const lines = `questions:\n  ${name}:\n    yes: [${phrase}]\n    no: [a photo of something else]`;
  return el(
    "details",
    {},
    el("summary", {}, "Count the minutes of this, or teach it"),
    "Add these lines to study.yaml, start “egolake review” again with --config study.yaml, and choose Teach.",
    el("pre", {}, lines),
  );
}

export async function showHits(query) {
  const { text = "", like, of, participant } = query;
  const placeholder = like ? "More words, if you wish" : "What does the photo show? Such as: a glass of wine";
  const whose = participant ? { participant } : {};
  fill(
    "fields",
    like && el("img", { alt: "The example", src: photoAddress({ participant: of, id: like }, "small") }),
    hidden("like", like),
    hidden("of", of),
    el("input", { type: "search", name: "text", value: text, placeholder, ariaLabel: "Words", maxLength: 250 }),
    el("button", {}, "Search"),
  );
  document.querySelector("[name=text]").focus();
  if (!(text || like)) return fill("lead", "Describe a photo in a few words, and press Enter.");

  async function show(limit) {
    say("Searching…", "waiting");
    const photos = await request("search", { ...query, limit });
    say("");
    const shown = photos.map((photo, index) => {
      photo.caption = `${where(photo)} · score ${photo.score.toFixed(3)}`;
      const similar = el("a", { href: address("search", { like: photo.id, of: photo.participant, ...whose }) }, "Similar");
      const below = [el("b", {}, photo.participant), similar, dayLink(photo, when(photo))];
      return Object.assign(card(photo, () => enlarge(photos, index), ...below), { className: "card hit" });
    });
    const lead = "The best matches come first, one for each scene. They are shown even if nothing matches well.";
    fill("lead", photos.length ? lead : "There are no photos to search.", text && asQuestion(text));
    fill("found", cards(shown));
    const more = () => show(Math.min(2 * limit, MOST));
    fill("actions", photos.length === limit && limit < MOST && actionButton(more, "Show more"));
  }
  await show(FIRST);
}
