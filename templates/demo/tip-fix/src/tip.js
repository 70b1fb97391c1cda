export function withTip(cents, percent) {
  if (!(percent >= 0)) throw new RangeError("A tip cannot be negative.");
  return Math.round(cents * (1 + percent / 100));
}
