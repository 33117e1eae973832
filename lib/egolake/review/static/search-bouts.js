// The photos behind a number: each bout of one activity, answer, social context or person.
import { enlarge } from "./enlarge.js";
import { address, byId, count, dayName, el, request, words } from "./page.js";
import { card, cards, dayLink, fill, hidden, select, where } from "./search-parts.js";
import { actionButton } from "./queue.js";

const ACROSS = 8;
const minutesText = (minutes) => `${Math.round(minutes).toLocaleString("en-GB")} min`;

function boutRow({ participant, day, minutes, photos }, hasMinutes) {
  for (const photo of photos)
    Object.assign(photo, { participant, caption: where({ participant, day, clock: photo.clock }) });
  const shown = Math.min(ACROSS, photos.length);
  const spread = Array.from({ length: shown }, (_, at) => Math.floor(((at + 0.5) * photos.length) / shown));
  const size = [hasMinutes && minutesText(minutes), count(photos.length, "photo")].filter(Boolean);
  const title = dayLink({ participant, day }, `${photos[0].caption}–${photos.at(-1).clock}`);
  return el(
    "section",
    { className: "bout" },
    el("h2", {}, title, el("small", {}, size.join(", "))),
    cards(spread.map((at) => card(photos[at], () => enlarge(photos, at), el("span", {}, photos[at].clock)))),
  );
}

export async function showBouts(query) {
  const kinds = await request("search/kinds");
  const { kind, day } = query;
  const hasMinutes = kind !== "person";
  const kindField = el("label", {}, "Subject ", select({ name: "kind" }, kinds.map((it) => [it, words(it)]), kind));
  fill("fields", kindField);
  if (!(hasMinutes || query.participant)) return fill("lead", "Choose a participant, to see the people whom they met.");

  const { totals, value, bouts, n_sampled_days: nSampled } = await request("search/bouts", query);
  const size = (total) => (hasMinutes ? minutesText(total.minutes) : count(total.n_photos, "photo"));
  const options = totals.map((total) => [total.value, `${words(total.value)} (${size(total)})`]);
  const total = totals.find((it) => it.value === value);
  if (value && !total) options.push([value, `${words(value)} (none)`]);
  const { day: _, ...everyDay } = query;
  fill(
    "fields",
    kindField,
    select({ name: "value", ariaLabel: "Answer" }, options, value),
    hidden("day", day),
    day && el("span", {}, `On ${dayName(day)} only. `, el("a", { href: address("search", everyDay) }, "All days")),
  );
  const what = hasMinutes ? "as of the last run, with coders' labels applied" : "in which their face was found";
  fill(
    "lead",
    total && el("b", {}, `${words(value)}: ${size(total)} in ${count(total.n_bouts, "bout")}, `),
    total ? `${what}. The longest come first. Click a photo to step through its bout.` : "There are no such photos.",
    nSampled && ` This leaves out ${count(nSampled, "sampled day")}, to keep their coding blind.`,
  );

  let start = 0;
  function append(more) {
    start += more.length;
    byId("found").append(...more.filter((bout) => bout.photos.length).map((bout) => boutRow(bout, hasMinutes)));
    const next = async () => append((await request("search/bouts", { ...query, value, start })).bouts);
    fill("actions", more.length && start < total.n_bouts && actionButton(next, "Show more"));
  }
  append(bouts);
}
