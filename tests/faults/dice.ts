import fc from "fast-check";

/** Picks from lists, the same way for the same seed. */
export function dice(seed) {
  const rolls = fc.sample(fc.noBias(fc.nat(1 << 20)), { seed, numRuns: 4099 });
  let rolled = 0;
  return (items) => items[(rolls[rolled % rolls.length] + Math.floor(rolled++ / rolls.length)) % items.length];
}
