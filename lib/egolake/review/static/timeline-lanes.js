// The lanes of a day's timeline. Its axis is photos, not clock time, so non-wear takes no room.
import { across, followsGap, interactionDetails, spanStyle } from "./day-parts.js";
import { byId, clamp, classes, drag, el, words } from "./page.js";
import { itemsOf } from "./selection.js";

const TICK_PIXELS = 70;

export function drawTimeline(day, { describe, colour, onItem, onPhoto, onPeek, onMove }) {
  const place = (span) => spanStyle(day, span);
  const mark = (className, index, ...content) =>
    el("span", { className, style: { left: across(day, index) } }, ...content);
  const photoUnder = ({ clientX }) => {
    const { left, width } = byId("axis").getBoundingClientRect();
    const index = Math.floor(((clientX - left) / width) * day.photos.length);
    return clamp(index, 0, day.photos.length - 1);
  };
  const bar = (item, style, ...content) =>
    el(
      "button",
      {
        className: classes({
          bar: true,
          [item.kind]: true,
          answered: item.answer !== null,
          stale: item.awaits_run,
        }),
        dataset: { item: item.id, value: item.answer ?? item.guess ?? "" },
        style: { ...place(item), ...style },
        title: describe(item),
        tabIndex: -1,
        onclick: () => onItem(item.id),
      },
      ...content,
    );
  const lane = (name, nodes, properties = {}) => [
    el("span", { className: "name" }, name),
    el("div", { className: "lane", ...properties }, ...nodes),
  ];

  const handle = (item, end) => {
    const span = { first: item.first, last: item.last };
    const node = el("span", { className: `handle ${end}` });
    const follow = (event) => {
      const index = photoUnder(event);
      span[end] = end === "first" ? Math.min(index, item.last) : Math.max(index, item.first);
      Object.assign(node.parentNode.style, place(span));
      onPeek(span[end]);
    };
    const isMoved = () => span[end] !== item[end];
    node.onpointerdown = (event) =>
      drag(event, {
        onMove: follow,
        onEnd: () => isMoved() && onMove(item.id, span.first, span.last),
      });
    node.onclick = (event) => isMoved() && event.stopPropagation();
    return node;
  };
  const interactions = itemsOf("interaction").map((item) => {
    const text = `${item.source === "coder" ? "✎ " : ""}${interactionDetails(item)}`;
    return bar(item, {}, text, handle(item, "first"), handle(item, "last"));
  });
  const models = day.models.map((span) => el("span", { className: "own", style: place(span) }));

  const rowEnds = [];
  const tracks = itemsOf("track").map((item) => {
    const free = rowEnds.findIndex((end) => end < item.first);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = item.last;
    return bar(item, { "--row": row, "--person": colour(item.person) });
  });
  const ticks = tickIndices(day.photos).map((index) => mark("tick", index, day.photos[index].clock.slice(0, 5)));
  const gaps = [...day.photos.keys()]
    .filter((index) => followsGap(day.photos, index))
    .map((index) => mark("gap", index));
  const exclusions = day.excluded.map(({ before, text }) => Object.assign(mark("excluded", before), { title: text }));
  const labels = day.labels.flatMap((spans, row) =>
    spans.map(({ text, unscored, ...span }) => {
      const title = unscored ? `${text} (no score)` : text;
      const className = classes({ bar: true, label: true, unscored });
      return el("span", { className, style: { ...place(span), "--row": row }, title }, title);
    }),
  );
  const selectByDragging = (event) => {
    if (!day.photos.length) return;
    onPhoto(photoUnder(event), event.shiftKey);
    drag(event, { onMove: (moved) => onPhoto(photoUnder(moved), true) });
  };
  const events = itemsOf("event").map((item) => bar(item, {}, item.answer ?? item.guess ?? ""));
  const contexts = day.subjects[0].runs.map(({ value, coded, ...span }) =>
    el(
      "span",
      {
        className: classes({ bar: true, run: true, coded }),
        dataset: { value },
        style: place(span),
        title: `${words(value)} (${coded ? "coded" : "model"})`,
      },
      words(value),
    ),
  );
  const axis = [el("span", { id: "range" }), ...ticks, ...gaps, el("span", { id: "cursor" })];
  const rows = (number) => ({ "--rows": number });
  byId("timeline").replaceChildren(
    ...lane("Photos", axis, { id: "axis", onpointerdown: selectByDragging }),
    ...(day.blind ? [] : lane("Events", events)),
    ...lane("Context", contexts, { id: "contexts", onpointerdown: selectByDragging }),
    ...lane("Interactions", [...interactions, ...models], { id: "interactions" }),
    ...(day.blind
      ? []
      : lane("Tracks", tracks, { id: "tracks", style: rows(Math.max(rowEnds.length, 2)) })),
    ...lane("Entered", [...labels, ...exclusions], {
      id: "entered",
      style: rows(day.labels.length),
    }),
  );
}

export function markTimeline(day, { first, last, cursor, item, person }) {
  Object.assign(byId("range").style, spanStyle(day, { first, last }));
  byId("cursor").style.left = across(day, cursor + 0.5);
  const theirs = new Set(day.items.filter((it) => it.person === person).map((it) => it.id));
  for (const bar of byId("timeline").querySelectorAll("[data-item]")) {
    bar.classList.toggle("selected", bar.dataset.item === item?.id);
    bar.classList.toggle("theirs", person !== null && theirs.has(bar.dataset.item));
  }
}

/** The first photo after each gap, then evenly spaced ones, while their labels fit. */
function tickIndices(photos) {
  const all = [...photos.keys()];
  const step = Math.ceil((photos.length * TICK_PIXELS) / Math.max(innerWidth - 120, TICK_PIXELS));
  const ticks = [];
  for (const index of [...all.filter((i) => !i || followsGap(photos, i)), ...all]) {
    const fits = index + step / 2 < photos.length;
    if (fits && ticks.every((tick) => Math.abs(tick - index) >= step)) ticks.push(index);
  }
  return ticks;
}
