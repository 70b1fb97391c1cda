export function split(cents, people) {
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, (_, person) => share + (person < cents % people ? 1 : 0));
}
