// The player's token, and what the page keeps across a reload. Each tab has its own.

/**
 * A browser may deny storage to a page in another site's frame. A reload then needs a new link.
 * @param {string} name
 * @param {string} [value]
 */
export function kept(name, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(name, value);
    return sessionStorage.getItem(name);
  } catch {
    return value ?? null;
  }
}

function takeToken() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token") ?? undefined;
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return kept("token", given) ?? "";
}

export const token = takeToken();

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<string>} "accepted", a reason for refusing, or "unanswered".
 */
export async function post(path, body) {
  try {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    const { type, reason } = await response.json();
    return reason ?? type;
  } catch {
    return "unanswered";
  }
}
