// Amounts are whole minor units, such as cents.

/**
 * In the page's language. With `brief`, a whole amount has no decimals.
 * @param {number} minor
 * @param {number} decimals
 */
export function money(minor, decimals, { brief = false } = {}) {
  const whole = minor % 10 ** decimals === 0;
  return (minor / 10 ** decimals).toLocaleString(document.documentElement.lang, {
    minimumFractionDigits: brief && whole ? 0 : decimals,
    maximumFractionDigits: decimals,
  });
}
