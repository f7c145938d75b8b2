// A browser that blocks third-party cookies refuses web storage to the widget's frame. Values then stay in `fallback`,
// and "unstored" is fired on window, so that the shop's page can keep them.
function safely(area) {
  const fallback = new Map();
  return {
    fallback,
    get(key) {
      try {
        return JSON.parse(window[area].getItem(`regulars.${key}`));
      } catch {
        return fallback.get(key) ?? null;
      }
    },
    set(key, value) {
      fallback.set(key, value);
      try {
        if (value === null) window[area].removeItem(`regulars.${key}`);
        else window[area].setItem(`regulars.${key}`, JSON.stringify(value));
      } catch {
        dispatchEvent(new CustomEvent("unstored", { detail: { key, value } }));
      }
    },
  };
}

export const browser = safely("localStorage");
export const tab = safely("sessionStorage");
