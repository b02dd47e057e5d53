// An item and its questions, on a page that has no server to ask.

import { byId } from "../annotate/dom.js";
import * as form from "../annotate/form.js";
import { showItem } from "../annotate/item.js";
import { loadWidgets } from "../annotate/widgets.js";

export const embedded = (id) => JSON.parse(byId(id).textContent);

/** The item's `image`, if any, is the picture itself. The lease fixes the order of shuffled options. */
export async function showOffer(item, questions, lease) {
  const asked = item.questions ?? questions;
  const widgets = await loadWidgets(asked);
  const view = { lease, item: { ...item, image: false } };
  showItem(view);
  byId("zoom").hidden = !item.image;
  if (item.image) byId("image").src = item.image;
  byId("questions").replaceChildren();
  if (asked.length) form.show(asked, widgets, view);
}
