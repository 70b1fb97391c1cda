export function format(cents) {
  return `$${Math.round(cents / 100)}`;
}
