// The player's slip at each table. A tap shows at once; the table's answer has the last word.

import { absorb } from "/static/common/tables.js";

const wishes = new Map(); // by table: { shoe, coup, bets }, until the table has answered
const earlier = new Map(); // by table: the slips that Undo goes back through

const sameCoup = (a, b) => a?.shoe === b.shoe && a?.coup === b.coup;

export const acceptedSlip = (table) => table.slips.find((slip) => sameCoup(slip, table.state));
export const lastSlip = (table) => table.slips.find((slip) => !sameCoup(slip, table.state));

export function betsAt(table) {
  const wish = wishes.get(table.name);
  return (sameCoup(wish, table.state) ? wish : acceptedSlip(table))?.bets ?? {};
}

export function undoable(table) {
  if (!sameCoup(earlier.get(table.name), table.state)) {
    earlier.set(table.name, { shoe: table.state.shoe, coup: table.state.coup, slips: [] });
  }
  return earlier.get(table.name).slips;
}

// One request at a time for each table; taps made meanwhile go together in the next.
export async function place(table, bets, answered) {
  const sending = wishes.has(table.name);
  wishes.set(table.name, { shoe: table.state.shoe, coup: table.state.coup, bets });
  while (!sending && wishes.has(table.name)) {
    const wish = wishes.get(table.name);
    const answer = await post("/api/bet", { table: table.name, ...wish });
    if (answer !== "accepted") undoable(table).pop();
    if (wishes.get(table.name) === wish || answer !== "accepted") wishes.delete(table.name);
    answered(answer);
  }
}

export async function post(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
    const { answer, news } = await response.json();
    if (news) absorb(news);
    return answer ?? "malformed";
  } catch {
    return "unanswered";
  }
}
