/** Seeded and quick, unless the environment asks for other cases or more of them. */
export const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 100) };
