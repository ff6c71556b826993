// Signing in, changing dealer, and a supervisor's approval.

import { word } from "/static/common/words.js";
import { desk, post, refusedAs, request, seen, setMember, table } from "./desk.js";
import { tell } from "./notice.js";
import { askNumber, choose, orBack } from "./sheets.js";

/**
 * Asks who and their PIN, until `use` is content with them.
 * @template T
 * @param {string} title
 * @param {Member[]} staff
 * @param {(given: { name: string, pin: string }) => Promise<T>} use
 */
async function withPin(title, staff, use) {
  const items = staff.map(({ name }) => ({ name: "person", label: name, value: name }));
  for (;;) {
    const name = await choose(title, items);
    for (;;) {
      const pin = await orBack(askNumber(word("ask.pin", { name }), { secret: true }));
      if (pin === null) break;
      try {
        return await use({ name, pin });
      } catch (error) {
        if (!refusedAs(error, "wrong-pin")) throw error;
        tell("refused", error.message);
      }
    }
  }
}

/** A supervisor who signs in does not become the dealer, unless it is a handover. */
export async function signIn({ toDeal = false } = {}) {
  const member = await withPin(word("ask.who"), table().setup.staff, (given) =>
    request("POST", "/api/session", given),
  );
  setMember(member);
  if (toDeal || member.role === "dealer") await handTo(member.name);
}

export async function signOut() {
  setMember(null);
  await request("DELETE", "/api/session");
}

export async function changeDealer() {
  if (table().setup.staff.length) await signIn({ toDeal: true });
  else await handTo(await askNumber(word("ask.dealer")));
}

/** @param {string} dealer */
async function handTo(dealer) {
  if (table().state.dealer !== dealer) await post("handover", { ...seen(), version: null, dealer });
}

/**
 * @param {string} name
 * @param {() => object} body Called once the approval is there.
 * @param {string} why The key of the words that say why a supervisor is needed.
 */
export function postApproved(name, body, why = "ask.supervisor") {
  if (desk.member?.role !== "dealer") return post(name, body());
  const supervisors = table().setup.staff.filter(({ role }) => role === "supervisor");
  return withPin(word(why), supervisors, (supervisor) => post(name, { ...body(), supervisor }));
}
