// The search page. Its address holds the whole query, so any view can be linked to.
import { watchLake } from "./freshness.js";
import { address, byId, el, request } from "./page.js";
import { showBouts } from "./search-bouts.js";
import { showHits } from "./search-hits.js";
import { showTeaching } from "./search-teaching.js";
import { enqueue } from "./queue.js";

const query = Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
const form = byId("controls");

watchLake();
enqueue(async () => {
  const questions = await request("search/questions");
  const views = [
    { text: "Search", show: showHits, start: {} },
    { text: "Photos behind a number", show: showBouts, start: { kind: "activity" } },
    { text: "Teach", show: showTeaching, start: { question: questions[0].kind } },
  ];
  const view = views[query.question ? 2 : query.kind ? 1 : 0];
  const whose = query.participant ? { participant: query.participant } : {};
  for (const { text, start } of views) {
    const link = el("a", { href: address("search", { ...start, ...whose }) }, text);
    if (text === view.text) link.ariaCurrent = "page";
    byId("views").append(link);
  }
  form.participant.value = query.participant ?? "";
  form.onchange = ({ target }) => {
    if (target.tagName !== "SELECT") return;
    // Another kind, or another wearer's people, has other values.
    if (target.name === "kind" || (target.name === "participant" && query.kind === "person"))
      form.elements.value?.remove();
    form.submit();
  };
  await view.show(query, questions);
});
