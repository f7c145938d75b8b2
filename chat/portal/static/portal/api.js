import { word } from "./dom.js";

export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
    this.temporary = status === 0 || status === 429 || status >= 500;
  }
}

const textsIn = (value) => (typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [value]);

let token = null;
export const useToken = (value) => (token = value);

export async function request(method, path, { body, headers, ...rest } = {}) {
  const isForm = body instanceof FormData;
  const sentWith = token;
  let response;
  try {
    response = await fetch(path, {
      method,
      ...rest,
      credentials: "omit",
      body: isForm ? body : body && JSON.stringify(body),
      headers: {
        "Accept-Language": document.documentElement.lang,
        ...(!isForm && { "Content-Type": "application/json" }),
        ...(token && { Authorization: `Bearer ${token}` }),
        ...headers,
      },
    });
  } catch {
    throw new Failure(0, word("unreachable"));
  }
  if (sentWith !== token) throw new Failure(499, ""); // the answer is for somebody who has signed out
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("token-refused"));
  const reasons = response.status < 500 && (await response.json().catch(() => null));
  const otherwise = word(response.status === 413 ? "too-large" : "unreachable"); // a proxy's refusal is not JSON
  throw new Failure(response.status, reasons ? textsIn(reasons).join(" ") : otherwise);
}

export async function call(method, path, body) {
  const response = await request(method, path, { body });
  if (response.status === 204) return null;
  return response.json().catch(() => Promise.reject(new Failure(0, word("unreachable"))));
}

/** Every page of a list. */
export async function all(path) {
  const { results, next } = await call("GET", path);
  return next ? [...results, ...(await all(next))] : results;
}
