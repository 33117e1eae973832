// The list of days.
import { watchLake } from "./freshness.js";
import { address, byId, dayName, el, percent, request, say } from "./page.js";
import { enqueue } from "./queue.js";

const MOST_ROWS = 500;

function row({ participant_id: participant, day, sampled, n_photos, coded, labels, ...models }) {
  const link = el("a", { href: address("grid", { participant, day }) }, dayName(day));
  const cell = (content, className = "") => el("td", { className }, content ?? "");
  return el(
    "tr",
    {},
    cell(participant),
    el("td", {}, link, sampled && el("span", { className: "tag" }, "sampled")),
    cell(n_photos || "all excluded"),
    cell(models.n_interactions, "model"),
    cell(percent(models.certainty), "model"),
    cell(labels),
    cell(percent(coded)),
    cell(el("a", { href: address("day", { participant, day }) }, "Timeline")),
  );
}

/** The sample comes before any other work, since seeing the models' answers first would bias it. */
function suggest(days, hasMoments) {
  const { participant_id: participant, day } = days.find((it) => it.sampled && it.coded !== 1) ?? {};
  const links = [
    hasMoments && el("a", { href: "moments" }, "Code the sampled moments"),
    day && el("a", { href: address("grid", { participant, day }) }, "Code the next sampled day"),
  ].filter(Boolean);
  byId("next").replaceChildren(el("b", {}, "Start here:"), ...links);
  byId("next").hidden = !links.length;
}

watchLake();
enqueue(async () => {
  say("Loading…", "waiting");
  const { days, has_moments: hasMoments } = await request("days");
  suggest(days, hasMoments);
  const filter = byId("participant");
  filter.onchange = () => {
    const chosen = days.filter((day) => [day.participant_id, ""].includes(filter.value));
    byId("days").replaceChildren(...chosen.slice(0, MOST_ROWS).map(row));
    const cut = `Showing ${MOST_ROWS} of ${chosen.length} days: choose a participant for the rest.`;
    say(chosen.length > MOST_ROWS ? cut : "");
  };
  filter.onchange();
  if (!days.length) say("This lake has no days yet: run `egolake run` first.");
});
