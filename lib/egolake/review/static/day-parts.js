// What the grid and the timeline of a day have in common.
import { address, byId, dayName, el, percent } from "./page.js";
import { undo } from "./saving.js";
import { actionButton } from "./queue.js";
import { VirtualList } from "./virtual-list.js";

export const codedShare = ({ usable, uncoded }) => (usable ? 1 - uncoded / usable : 0);

const GAP_SECONDS = 600;
export const followsGap = (photos, index) =>
  index > 0 && photos[index].time - photos[index - 1].time > GAP_SECONDS;

/** Where a photo begins, on an axis of all the day's photos. */
export const across = (day, index) => `${(100 * index) / day.photos.length}%`;
export const spanStyle = (day, { first, last }) => ({
  left: across(day, first),
  width: across(day, last + 1 - first),
});

/** A question mark follows whatever no coder has said. */
export function interactionDetails({ answer, guess, count, counted }) {
  return `${answer ?? `${guess ?? "category"}?`} ${counted ? count : `${count ?? "count"}?`}`;
}

/** `path` is this page's: day or grid. */
export function drawDayHeader(day, path) {
  const link = (page, date) => address(page, { participant: day.participant, day: date });
  byId("title").textContent = `${day.participant} · ${dayName(day.day)}`;
  const coded = `${percent(codedShare(day.progress))} coded`;
  const session = [day.coder && `Coding as ${day.coder}`, day.blind && "blind"].filter(Boolean).join(", ");
  byId("coder").textContent = [session, coded].filter(Boolean).join(" · ");
  document.body.classList.toggle("blind", day.blind);
  for (const way of ["previous", "next"])
    Object.assign(byId(way), { hidden: !day[way], href: link(path, day[way]) });
  byId("other-view").href = link(path === "day" ? "grid" : "day", day.day);
}

/** The entries that have been made, each of the coder's own with an Undo button. */
export class HistoryList extends VirtualList {
  constructor(frame) {
    const button = ({ id, is_own: isOwn }) => isOwn && actionButton(() => undo(id), "Undo");
    super(frame, {
      size: 46,
      build: (entry) => el("div", { className: "row" }, el("div"), button(entry)),
      update: ({ firstChild: node }, { text, about, problem }) => {
        node.title = [text, about, problem].filter(Boolean).join(" · ");
        const facts = problem ? `No effect: ${problem}` : about;
        const note = el("small", { className: problem ? "error" : "" }, facts);
        node.replaceChildren(el("b", {}, text), note);
      },
    });
  }
}
