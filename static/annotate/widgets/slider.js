// A slider that starts with no value, which a native range cannot do.

import { el } from "../dom.js";

/** A stop has a `label` for the thumb, and may have a `face` for the track and `words` for below it. */
export function slider(name, stops, low, high) {
  const last = stops.length - 1;
  const thumb = el("span.thumb");
  const drawn = last <= 10 ? stops.map(({ label, face = [label] }) => el("span.stop", {}, ...face)) : [];
  const track = el("div.track", { role: "slider", tabIndex: 0, ariaValueMax: last }, ...drawn, thumb);
  track.setAttribute("aria-labelledby", `prompt-${name}`);
  const readout = el("b");
  const ends = el("div.ends", {}, el("bdi", {}, low), readout, el("bdi", {}, high));
  const control = { element: el("div.slider", {}, track, ends), entry: track, at: null, set, nudge };

  function set(index) {
    const stop = stops[index];
    control.at = stop ? index : null;
    thumb.hidden = !stop;
    thumb.textContent = stop?.label;
    thumb.style.left = `${((index + 0.5) / stops.length) * 100}%`;
    readout.textContent = stop?.words ?? "";
    track.ariaValueNow = control.at ?? 0;
    track.ariaValueText = stop ? stop.words ?? stop.label : "Not answered";
  }

  const setNear = (index) => set(Math.max(0, Math.min(last, Math.floor(index))));

  function nudge(key) {
    const [left, right] = control.at === null ? [(last - 1) / 2, last / 2 + 1] : [control.at - 1, control.at + 1];
    const index = { arrowleft: left, arrowright: right, home: 0, end: last }[key];
    if (index !== undefined) setNear(index);
    return index !== undefined;
  }

  track.onclick = ({ clientX }) => {
    const { left, width } = track.getBoundingClientRect();
    setNear(((clientX - left) / width) * stops.length);
  };
  // Only a sideways drag counts: a finger scrolling past must not answer.
  track.onpointerdown = (down) => {
    track.setPointerCapture(down.pointerId);
    let dragging;
    track.onpointermove = (event) => {
      dragging ||= Math.abs(event.x - down.x) > Math.abs(event.y - down.y) + 4;
      if (dragging && event.buttons) track.onclick(event);
    };
  };
  track.onlostpointercapture = () => (track.onpointermove = null);
  return control;
}
