// One turn in the conversation. Each part is redrawn alone, so a token disturbs nothing else.

import { answerView } from "./answer.js";
import { html, icon, problem, quietButton, redrawer } from "./dom.js";
import { commandText, duration, percent, reading } from "./format.js";
import { reveal } from "./frame.js";
import { jobView } from "./jobs.js";
import { avatar } from "./setup.js";
import { setTurns, state } from "./state.js";
import { replay, retry } from "./talk.js";

const STATUS_NOTES = { needs_input: "Waiting for your answer", unavailable: "Not available" };

export function turnView(turn) {
  const said = html("div", { class: `said ${turn.kind}` });
  const answer = answerView();
  const results = html("div", { class: "results" });
  const job = jobView(turn);
  const trace = html("button", {
    class: "trace",
    onclick: () => {
      setTurns(state.turns, turn);
      reveal("decision");
    },
    onkeydown: (event) => stepToNeighbour(event, turn),
  });
  const face = html("span", { class: "notes" });
  const notes = html("span", { class: "notes" });
  const element = html("article", { class: "turn" },
    said,
    html("div", { class: "reply" },
      avatar(state.agent.name),
      html("div", {},
        html("span", { class: "unseen" }, `${state.agent.name}:`),
        answer.element, results, job.element,
        html("div", { class: "turn-foot" }, trace, face, notes))));
  const [drawSaid, drawResults, drawTrace, drawFace, drawNotes] =
    [said, results, trace, face, notes].map(redrawer);

  function update() {
    element.setAttribute("aria-busy", Boolean(turn.isLive));
    drawSaid(turn.prompt, () => saidParts(turn));
    // Only a service writes Markdown. Any other reply may quote the user, and stays as it is.
    answer.update(turn.response, turn.action === "route");
    drawResults([turn.commands, turn.error], () => [
      turn.commands.map((command) =>
        html("p", { class: "command" }, html("small", {}, "Game command"), " ",
          html("code", {}, commandText(command)))),
      turn.error && problem(turn.error, () => retry(turn)),
    ]);
    job.update();
    job.element.hidden = !turn.job || (turn.status === "ok" && !turn.job.assets.length);
    trace.hidden = !turn.action;
    trace.setAttribute("aria-current", turn === state.selected);
    trace.tabIndex = turn === state.selected || !state.selected?.action ? 0 : -1;
    drawTrace([turn.action, turn.latency_ms], () => turn.action && traceParts(turn));
    const { emotion, intensity, gesture, flags, affinity, goal } = turn;
    drawFace([emotion, intensity, gesture, flags, affinity, goal], () => faceParts(turn));
    const canReplay = !turn.isLive && turn.speech.length > 0;
    drawNotes([note(turn), canReplay], () => [
      canReplay && quietButton("speaker", "Play again", () => replay(turn)),
      note(turn),
    ]);
  }

  return { element, update };
}

function saidParts({ kind, prompt, pictures }) {
  if (kind === "idle") return html("p", {}, html("em", {}, "Nobody spoke"));
  return [
    html("span", { class: kind === "cue" ? "heading" : "unseen" }, kind === "cue" ? "Cue" : "You:"),
    pictures.map(({ url, file }) => html("img", { src: url, alt: file.name })),
    html("p", { dir: "auto" }, prompt || html("em", {}, "Not kept")),
  ];
}

function traceParts(turn) {
  const figures = [
    turn.candidates.length && percent(turn.confidence),
    turn.latency_ms && duration(turn.latency_ms),
  ];
  return [
    icon("branch"),
    html("span", { class: "unseen" }, "Inspect: "),
    html("strong", {}, reading(turn)), " ",
    figures.filter(Boolean).join(" · "),
  ];
}

function faceParts({ emotion = "neutral", intensity, gesture, flags = [], affinity, goal }) {
  const badge = (kind, label, text) =>
    html("span", { class: `badge ${kind}`, title: label },
      html("span", { class: "unseen" }, `${label}: `), text);
  return [
    flags.map((flag) => badge("failed", "The guard", `flagged: ${flag}`)),
    emotion !== "neutral" && badge("", "Emotion", `${emotion} ${percent(intensity)}`),
    gesture && badge("", "Gesture", gesture),
    goal && badge("", "Goal", goal),
    Boolean(affinity) && badge("", "Standing", `affinity ${affinity}`),
  ];
}

function note({ isLive, isStopped, response, error, status, voice_error: voiceError }) {
  if (isStopped) return isLive ? "Stopping…" : "Stopped. The log keeps only what was heard.";
  if (!isLive && !response && !error) return "The reply was erased, or never heard.";
  if (voiceError) return `Not spoken. ${voiceError}`;
  return STATUS_NOTES[status];
}

/** The turns share one tab stop, and the arrow keys move between them. */
function stepToNeighbour(event, turn) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const decided = state.turns.filter((other) => other.action);
  const neighbour = decided[decided.indexOf(turn) + step];
  if (!neighbour) return;
  setTurns(state.turns, neighbour);
  document.querySelector('.trace[aria-current="true"]').focus();
}
