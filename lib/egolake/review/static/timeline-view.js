// Draws the timeline page: a day and what is selected in it. It changes nothing.
import { drawDayHeader, HistoryList } from "./day-parts.js";
import { byId, classes, count, discard, el, faceImage, percent, photoAddress, STATUSES } from "./page.js";
import { drawTimeline, markTimeline } from "./timeline-lanes.js";
import { VirtualList } from "./virtual-list.js";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#7f3c8d"];
const unusualStatus = (person) => (person?.status === "person" ? null : STATUSES[person?.status]);
const PROMPTS = {
  track: (item) => `Is ${item.person ?? "this face"} interacting?`,
  interaction: () => "Formal or informal?",
  event: () => "Which activity?",
};

export class TimelineView {
  constructor(state, actions) {
    Object.assign(this, { state, actions });
    const row = (onclick) => (entry) =>
      el("div", { className: "row", role: "button", onclick: () => onclick(entry.id) });
    this.queue = new VirtualList(byId("queue"), {
      size: 52,
      build: row(actions.onItem),
      update: (node, item) => this.fillItem(node, item),
    });
    this.people = new VirtualList(byId("people"), {
      size: 56,
      build: row(actions.onPerson),
      update: (node, person) => this.fillPerson(node, person),
    });
    this.history = new HistoryList(byId("history"));
    this.strip = new VirtualList(byId("strip"), {
      size: 116,
      horizontal: true,
      build: (photo) =>
        el(
          "div",
          { dataset: { photo: photo.id } },
          el("img", { alt: "", src: photoAddress(photo, "small") }),
          el("span", {}, photo.clock),
        ),
      update: (node, _, index) => {
        const { first, last, cursor } = state;
        const selected = first <= index && index <= last;
        node.className = classes({ thumb: true, selected, current: index === cursor });
        node.onclick = (event) => actions.onPhoto(index, event.shiftKey);
      },
    });
  }

  colour(personId) {
    const index = this.state.day.people.findIndex((person) => person.id === personId);
    return index < 0 ? "#777" : COLOURS[index % COLOURS.length];
  }

  clocks({ first, last }) {
    const clock = (index) => this.state.day.photos[index].clock.slice(0, 5);
    return clock(first) === clock(last) ? clock(first) : `${clock(first)}–${clock(last)}`;
  }

  answerText(item) {
    const { people } = this.state.day;
    const heads = item.count ? `, with ${item.count}${item.counted ? "" : "?"}` : "";
    if (item.awaits_run) return "the next run redoes it";
    if (this.isUnscored(item)) return `entered: ${item.answer} (no score)`;
    if (item.answer !== null) return `entered: ${item.answer}${heads}`;
    const certainty = item.certainty !== null && item.certainty < 0.5 ? "(unsure)" : percent(item.certainty);
    if (item.guess !== null) return `model: ${item.guess} ${certainty}${heads}`;
    if (item.kind === "interaction") return `no category yet${heads}`;
    return unusualStatus(people.find(({ id }) => id === item.person)) ?? "no model";
  }

  isUnscored({ kind, answer }) {
    return kind === "event" && answer !== null && !this.state.day.activities[answer];
  }

  drawDay() {
    const { day } = this.state;
    drawDayHeader(day, "day");
    const answered = day.items.filter((item) => item.answer !== null).length;
    byId("progress").textContent = `${answered}/${day.items.length}`;
    drawTimeline(day, {
      describe: (item) => `${this.clocks(item)} ${PROMPTS[item.kind](item)} ${this.answerText(item)}`,
      colour: (person) => this.colour(person),
      ...this.actions,
    });
    this.queue.show(day.items);
    this.people.show(day.people);
    this.history.show(day.history);
    this.strip.show(day.photos);
    this.drawSelection();
  }

  drawSelection() {
    const { day, item, person, cursor, first, last } = this.state;
    if (!day.photos.length) {
      byId("prompt").textContent = "No photo of this day may be shown.";
      byId("stage").replaceChildren();
      return;
    }
    markTimeline(day, this.state);
    this.queue.reveal(day.items.indexOf(item));
    this.people.reveal(day.people.findIndex(({ id }) => id === person));
    this.strip.reveal(cursor);
    const facts = [this.clocks(this.state), count(last + 1 - first, "photo")];
    if (item) facts.push(this.answerText(item), item.kind === "interaction" && item.people.join(", "));
    const start = day.photos.find(({ id }) => id === this.state.start);
    const title = item ? PROMPTS[item.kind](item) : "Selected";
    byId("prompt").replaceChildren(
      el("b", {}, start ? `New interaction from ${start.clock}: press e at its end` : title),
      el("span", {}, facts.filter(Boolean).join(" · ")),
    );
    this.drawPhoto(day.photos[cursor]);
  }

  drawPhoto(photo) {
    const [width, height] = photo.size ?? [4, 3];
    const stage = byId("stage");
    if (stage.firstChild?.dataset.photo !== photo.id) {
      const alt = `Photo taken at ${photo.clock}`;
      const image = el("img", { alt, src: photoAddress(photo), onclick: this.actions.onEnlarge });
      image.onerror = () => (image.alt = "This photo cannot be read from the study's folder.");
      const style = { "--aspect": width / height };
      discard(stage.firstChild);
      stage.append(el("figure", { dataset: { photo: photo.id }, style }, image));
    }
    const figure = stage.firstChild;
    for (const old of figure.querySelectorAll(":not(img)")) old.remove();
    const share = (part, whole) => `${(100 * part) / whole}%`;
    const boxes = photo.faces.map(({ box: [x, y, w, h], person, item }, index) =>
      el(
        "button",
        {
          className: classes({ box: true, selected: person && person === this.state.person }),
          style: {
            left: share(x, width),
            top: share(y, height),
            width: share(w, width),
            height: share(h, height),
            "--person": this.colour(person),
          },
          disabled: !item,
          onclick: () => this.actions.onFace(index, this.state.cursor),
        },
        el("span", {}, el("kbd", {}, index + 1), person ?? "not tracked"),
      ),
    );
    const caption = [photo.guesses, photo.clock, photo.unusable].filter(Boolean).join(" · ");
    figure.append(...boxes, el("figcaption", {}, caption));
  }

  fillItem(node, item) {
    node.classList.toggle("selected", item === this.state.item);
    node.classList.toggle("answered", item.answer !== null && !this.isUnscored(item));
    node.dataset.item = item.id;
    const prompt = PROMPTS[item.kind](item);
    const facts = `${this.clocks(item)} · ${this.answerText(item)}`;
    if (node.textContent === prompt + facts) return;
    node.replaceChildren(el("div", {}, el("b", {}, prompt), el("small", {}, facts)));
  }

  fillPerson(node, person) {
    node.classList.toggle("selected", person.id === this.state.person);
    node.style.setProperty("--person", this.colour(person.id));
    node.dataset.person = person.id;
    const facts = person.pending ?? unusualStatus(person) ?? `faces: ${person.faces}`;
    const shown = JSON.stringify([facts, person.face]);
    if (node.dataset.shown === shown) return;
    node.dataset.shown = shown;
    const note = el("small", { className: person.pending ? "pending" : "", title: facts }, facts);
    node.replaceChildren(
      faceImage(this.state.day.participant, person.face),
      el("div", {}, el("b", {}, person.id), note),
    );
  }
}
