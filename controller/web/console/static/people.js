// Signing in, changing dealer, and a supervisor's approval.

import { word } from "/static/common/words.js";
import { desk, post, Refused, refuse, request, seen, setMember } from "./desk.js";
import { askNumber, choose } from "./sheets.js";

// Asks who and their PIN, until `use` is content with them.
async function withPin(title, staff, use) {
  const items = staff.map(({ name }) => ({ name: "person", label: name, value: name }));
  const name = await choose(title, items);
  for (;;) {
    const pin = await askNumber(word("ask.pin", { name }), { secret: true });
    try {
      return await use({ name, pin });
    } catch (error) {
      if (!(error instanceof Refused && error.reason === "wrong-pin")) throw error;
      refuse(error.message);
    }
  }
}

// A supervisor who signs in does not become the dealer, unless it is a handover.
export async function signIn({ toDeal = false } = {}) {
  const member = await withPin(word("ask.who"), desk.table.setup.staff, (given) =>
    request("POST", "/api/session", given),
  );
  setMember(member);
  if (toDeal || member.role === "dealer") await handTo(member.name);
}

export async function signOut() {
  setMember(await request("DELETE", "/api/session"));
}

export async function changeDealer() {
  if (desk.table.setup.staff.length) await signIn({ toDeal: true });
  else await handTo(await askNumber(word("ask.dealer")));
}

async function handTo(dealer) {
  if (desk.table && desk.table.state.dealer !== dealer)
    await post("handover", { ...seen(), version: null, dealer });
}

// `body` is called once the approval is there.
export function postApproved(name, body) {
  if (desk.member?.role !== "dealer") return post(name, body());
  const supervisors = desk.table.setup.staff.filter(({ role }) => role === "supervisor");
  return withPin(word("ask.supervisor"), supervisors, (supervisor) =>
    post(name, { ...body(), supervisor }),
  );
}
