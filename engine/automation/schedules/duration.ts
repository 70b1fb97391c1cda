const UNITS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Reads `90`, `90s`, `5m`, `2h` or `1d`. */
export function secondsIn(typed: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhd]?)$/.exec(typed.trim().toLowerCase()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS[unit] ?? 1);
}
