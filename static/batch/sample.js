// The first items of an upload, in a frame on the Import page.

import { byId } from "../annotate/dom.js";
import { embedded, showOffer } from "./offer.js";

const { offers, questions } = embedded("sample");
let at = 0;

function turn(step) {
  at = (at + step + offers.length) % offers.length;
  byId("title").textContent = `Item ${at + 1} of the first ${offers.length}`;
  showOffer(offers[at], questions, at);
}

byId("earlier").onclick = () => turn(-1);
byId("later").onclick = () => turn(1);
new ResizeObserver(() => (frameElement.height = document.body.offsetHeight)).observe(document.body);
turn(0);
