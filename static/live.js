// Decides when the page of a running experiment may change.

// Rows must not move between a press and its release.
const pressLasts = 400;

let pressed = -Infinity;

/** @returns {boolean} whether newer values should wait */
export function holdsStill() {
  // The palette's suggestions refer to the experiment as it was when they were made.
  return (
    document.hidden || performance.now() - pressed < pressLasts || document.querySelector("#palette[open]") !== null
  );
}

addEventListener("pointerdown", () => (pressed = performance.now()));
addEventListener("click", () => (pressed = -Infinity));
