/** Back returns to the place that was left. The browser would try that before the view has been read, and give up. */

const PATIENCE_MS = 1500;

const places = new Map<string, number>();
let entry = "";
let restoring = 0;

function enter(): number | undefined {
  if (typeof history.state !== "string") history.replaceState(crypto.randomUUID(), "");
  entry = history.state;
  return places.get(entry);
}

function restore(place: number, until: number): void {
  scrollTo(0, place);
  const isThere = Math.abs(scrollY - place) < 2 || performance.now() > until;
  restoring = isThere ? 0 : requestAnimationFrame(() => restore(place, until));
}

function giveUp(): void {
  cancelAnimationFrame(restoring);
  restoring = 0;
}

export function keepPlaces(): void {
  history.scrollRestoration = "manual";
  enter();
  addEventListener("scroll", () => restoring || history.state !== entry || places.set(entry, scrollY), {
    passive: true,
  });
  for (const own of ["wheel", "touchstart", "keydown"]) addEventListener(own, giveUp, { passive: true });
  addEventListener("hashchange", () => {
    giveUp();
    const place = enter();
    // After the new view is drawn, which starts at its top.
    if (place !== undefined) restoring = requestAnimationFrame(() => restore(place, performance.now() + PATIENCE_MS));
  });
}

/** For a link to another page of a list. */
export function toTopOf(link: Element): void {
  const top = (link.closest("section, details")?.getBoundingClientRect().top ?? -scrollY) + scrollY;
  requestAnimationFrame(() => scrollTo(0, top < innerHeight / 2 ? 0 : top - 16));
}
