// Web storage may be refused in a frame on another site; the chat then lasts as long as the page.
function safely(area) {
  const fallback = new Map();
  return {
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
        // kept in the fallback
      }
    },
  };
}

export const browser = safely("localStorage");
export const tab = safely("sessionStorage");
