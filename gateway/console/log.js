// Keeps the turns on screen true to the gateway's log, which an erasure or a stop rewrites.

import { listAll } from "./api.js";
import { inTab } from "./saved.js";
import { emit, newTurn, setTurns, state, updateTurn } from "./state.js";

// The log has none of these. The reason and the facts are left out: they can hold the user's
// words, and a copy in the browser would outlive an erasure.
const MEASURES = [
  "confidence", "calibrated", "decided_by", "candidates", "timings", "latency_ms",
  "emotion", "intensity", "gesture", "flags", "affinity", "goal",
];

export function keepMeasures(turn) {
  inTab.set(`turn.${turn.turn_id}`, Object.fromEntries(MEASURES.map((key) => [key, turn[key]])));
}

export async function restoreTurns() {
  const { ids } = state;
  const logged = await listAll("v1/turns", "turns", ids);
  if (ids !== state.ids) return;
  const shown = new Set(state.turns.map((turn) => turn.turn_id));
  const restored = logged
    .filter((entry) => !shown.has(entry.turn_id))
    .map((entry) => newTurn({ ...entry, ...inTab.get(`turn.${entry.turn_id}`), isRestored: true }));
  setTurns([...restored, ...state.turns]);
}

/** `spared` stays as it is: a turn that erases everything is itself never logged. */
export async function followLog(spared) {
  const settled = state.turns.filter((t) => t !== spared && t.turn_id && !t.isLive && !t.error);
  const entries = await listAll("v1/turns", "turns", state.ids);
  const logged = new Map(entries.map((entry) => [entry.turn_id, entry]));
  const erased = new Set(settled.filter((turn) => !logged.has(turn.turn_id)));
  for (const turn of settled.filter((kept) => !erased.has(kept))) {
    const { prompt, response } = logged.get(turn.turn_id);
    if (prompt === turn.prompt && response === turn.response) continue;
    updateTurn(turn, { prompt, response, speech: [] });
  }
  setTurns(state.turns.filter((turn) => !erased.has(turn)));
  emit("log");
}
