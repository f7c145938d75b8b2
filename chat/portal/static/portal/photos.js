// Photos: those that wait in the composer, and those in a message.
import { request } from "./api.js";
import { byId, options, showProblem, stamp, word } from "./dom.js";

const MOST_BYTES = options.photoMegabytes * 2 ** 20;
const staged = new Map(); // each file, with its preview

// The page's policy allows data: images, and a photo's address needs the token.
function asDataUrl(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((done) => (reader.onloadend = () => done(reader.result)));
}

export const choose = () => byId("photo-file").click();

function refusal(file) {
  if (!byId("photo-file").accept.split(",").includes(file.type)) return "photo-kind";
  if (file.size > MOST_BYTES) return "photo-size";
  return staged.size < options.mostPhotos ? null : "photo-count";
}

export function stage(files) {
  for (const file of files) {
    const reason = refusal(file);
    if (reason) {
      showProblem(`${file.name}: ${word(reason)}`);
      continue;
    }
    const [node, { image, remove }] = stamp("staged");
    const unstage = () => staged.delete(file) && node.remove();
    staged.set(file, node);
    byId("staged").append(node);
    image.alt = file.name;
    image.onerror = () => (unstage(), showProblem(`${file.name}: ${word("photo-kind")}`));
    asDataUrl(file).then((url) => (image.src = url));
    remove.addEventListener("click", () => (unstage(), byId("text").focus()));
  }
}

/** Empties the composer's photos into groups that each fit in one request. */
export function takeStaged() {
  const groups = [];
  let room = -1;
  for (const file of staged.keys()) {
    if (file.size > room) {
      groups.push([]);
      room = MOST_BYTES;
    }
    groups.at(-1).push(file);
    room -= file.size;
  }
  staged.clear();
  byId("staged").replaceChildren();
  return groups;
}

export function drawPhoto({ url }) {
  const [node, { image }] = stamp("photo");
  request("GET", url).then((response) => response.blob()).then(asDataUrl).then(
    (data) => (image.src = data),
    () => (node.textContent = word("photo-missing")),
  );
  node.addEventListener("click", () => {
    if (!image.src) return;
    byId("photo-large").src = image.src;
    byId("photo").showModal();
  });
  return node;
}

function offer(files) {
  showProblem(null);
  stage(files);
  byId("text").focus();
}

for (const input of [byId("photo-file"), byId("camera-file")]) {
  input.addEventListener("change", () => {
    offer([...input.files]);
    input.value = "";
  });
}
byId("add-photo").addEventListener("click", choose);
byId("take-photo").addEventListener("click", () => byId("camera-file").click());
byId("text").addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  if (!files.length || types.includes("text/plain") && types.includes("text/html")) return; // text from Word comes with a picture of itself
  event.preventDefault();
  offer([...files]);
});
for (const name of ["dragover", "drop"]) {
  byId("view-chat").addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (name === "drop") offer([...event.dataTransfer.files]);
  });
}
byId("photo").addEventListener("close", () => byId("photo-large").removeAttribute("src"));
