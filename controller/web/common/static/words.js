// The catalogue of the page's language.

export const LANGUAGES = {
  en: "English",
  "zh-Hans": "简体中文",
  "zh-Hant": "繁體中文",
  ko: "한국어",
  es: "Español",
};

/** @type {Record<string, Record<string, string>>} */
const catalogues = {};

/** @param {string} language */
export async function catalogue(language) {
  catalogues[language] ??= await (await fetch(`/words/${language}.json`)).json();
  return catalogues[language];
}

/**
 * The address's ?lang= wins over the usual language.
 * @param {string} usual
 */
export async function loadWords(usual) {
  const asked = new URLSearchParams(location.search).get("lang")?.toLowerCase();
  const language = Object.keys(LANGUAGES).find((tag) => tag.toLowerCase() === asked) ?? usual;
  await catalogue(language);
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-word]"))
    node.textContent = word(node.getAttribute("data-word"));
}

/**
 * @param {string | null | undefined} key
 * @param {object} args What fills the text's {gaps}.
 * @param {string} [otherwise] Shown if the catalogue lacks the key.
 * @returns {string}
 */
export function word(key, args = {}, otherwise) {
  if (!key) return "";
  const text = catalogues[document.documentElement.lang]?.[key];
  if (text === undefined) return otherwise ?? key;
  return text.replace(/\{(\w+)\}/g, (_, name) => {
    const value = /** @type {Args} */ (args)[name];
    return name === "hand" || name === "slot" ? word(`${name}.${value}`) : String(value);
  });
}

/** @param {{ shoe: number, coup: number }} place */
export const placeName = (place) => `${word("page.shoe", place)} · ${word("page.coup", place)}`;

/** @param {LastCoup} last */
export const outcomeOf = ({ announcement: { say, args } }) => word(say, args);
